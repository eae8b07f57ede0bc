#include "gpuconform/kernels/cublas/cublas.h"

#include <map>

#include "gpuconform/kernels/cublas/common.h"
#include "gpuconform/kernels/library_call.h"
#include "gpuconform/kernels/thrust/thrust.h"

namespace gpuconform {
namespace {

enum class Mode : std::uint8_t { kDefault, kPedantic, kTf32, kBf16x9, kFp64Emulated };

void setEmulation(cublasHandle_t handle, Mode mode) {
#if CUBLAS_VERSION >= 130100
  // Elsewhere the call succeeds and changes nothing, which would test the default twice.
  const int capability =
      10 * deviceAttribute(cudaDevAttrComputeCapabilityMajor) + deviceAttribute(cudaDevAttrComputeCapabilityMinor);
  if (mode == Mode::kBf16x9 && capability != 100 && capability != 103) {
    throw Unsupported("BF16x9 emulation needs compute capability 10.0 or 10.3");
  }
  if (capability < 80) throw Unsupported("FP64 emulation needs compute capability 8.0");
  check(cublasSetMathMode(
      handle, mode == Mode::kBf16x9 ? CUBLAS_FP32_EMULATED_BF16X9_MATH : CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH));
  check(cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_EAGER));
#else
  std::ignore = std::pair(handle, mode);
  throw Unsupported("emulation needs cuBLAS 13.1");
#endif
}

template <class Op, class T>
cublasHandle_t handleFor(Mode mode, const Call<Op, T>& call) {
  static std::map<Mode, Owned<cublasHandle_t>> handles;
  if (!handles[mode]) handles[mode] = own<cublasHandle_t>([](auto* made) { check(cublasCreate(made)); }, cublasDestroy);
  cublasHandle_t handle = handles[mode].get();
  if (mode == Mode::kBf16x9 || mode == Mode::kFp64Emulated) {
    setEmulation(handle, mode);  // it allocates what it needs; with too little of ours it would not emulate
    return handle;
  }
  if (mode == Mode::kPedantic) check(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH));
  if (mode == Mode::kTf32) check(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
  constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;  // as much as the library takes by itself on Hopper
  check(cublasSetWorkspace(handle, call.workspace(kWorkspaceBytes), kWorkspaceBytes));
  return handle;
}

// The function for T among those that take sizes as Size.
template <class T, class Size>
auto pickFor(auto float32, auto double32, auto float64, auto double64) {
  if constexpr (std::is_same_v<Size, int>) {
    return pick<T>(float32, double32);
  } else {
    return pick<T>(float64, double64);
  }
}

template <class Size, class T>
void gemm(Mode mode, const Call<Gemm, T>& call) {
  const Gemm& op = call.op;
  const T alpha = call.alpha(), beta = call.beta();
  const auto transA = cublasOperation(op.transposesA()), transB = cublasOperation(op.transposesB());
  const Size m = narrow<Size>(op.m), n = narrow<Size>(op.n), k = narrow<Size>(op.k);
  const Size lda = narrow<Size>(op.lda()), ldb = narrow<Size>(op.ldb()), ldc = narrow<Size>(op.ldc());
  cublasHandle_t handle = handleFor(mode, call);
  if (op.batch == 1) {
    const auto single = pickFor<T, Size>(cublasSgemm, cublasDgemm, cublasSgemm_64, cublasDgemm_64);
    check(single(handle, transA, transB, m, n, k, &alpha, call.a, lda, call.b, ldb, &beta, call.c, ldc));
  } else {
    const auto batched = pickFor<T, Size>(cublasSgemmStridedBatched, cublasDgemmStridedBatched,
                                          cublasSgemmStridedBatched_64, cublasDgemmStridedBatched_64);
    check(batched(handle, transA, transB, m, n, k, &alpha, call.a, lda, op.strideA(), call.b, ldb, op.strideB(), &beta,
                  call.c, ldc, op.strideC(), narrow<Size>(op.batch)));
  }
}

template <class Size, class T>
void syrk(Mode mode, const Call<Syrk, T>& call) {
  const Syrk& op = call.op;
  const T alpha = call.alpha(), beta = call.beta();
  const auto function = pickFor<T, Size>(cublasSsyrk, cublasDsyrk, cublasSsyrk_64, cublasDsyrk_64);
  check(function(handleFor(mode, call), op.fill == Fill::kUpper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
                 cublasOperation(op.transposesA()), narrow<Size>(op.n), narrow<Size>(op.k), &alpha, call.a,
                 narrow<Size>(op.lda()), &beta, call.c, narrow<Size>(op.ldc())));
  if (op.fill == Fill::kFull) mirrorLowerTriangle(call);
}

template <class Size, class... T>
void add(Subjects& subjects, const std::string& name, Mode mode, Traits traits) {
  subjects.add<Gemm, T...>(name, [mode](const auto& call) { gemm<Size>(mode, call); }, traits);
  subjects.add<Syrk, T...>(name, [mode](const auto& call) { syrk<Size>(mode, call); }, traits);
}

}  // namespace

void addCublasSubjects(Subjects& subjects) {
  add<int>(subjects, "cublas", Mode::kDefault, {.repeatable = true});
  add<std::int64_t>(subjects, "cublas_64", Mode::kDefault, {.repeatable = true});
  add<int>(subjects, "cublas_pedantic", Mode::kPedantic, {.repeatable = true});
  add<int, float>(subjects, "cublas_tf32", Mode::kTf32, {.arithmetic = Arithmetic::kTf32, .repeatable = true});
  add<int, float>(subjects, "cublas_bf16x9", Mode::kBf16x9, {.repeatable = true});
  add<int, double>(subjects, "cublas_fp64_emulated", Mode::kFp64Emulated, {});
  subjects.addLibrary([] {
    return loadedLibrary("cublas", versionFrom(cublasGetProperty), reinterpret_cast<const void*>(cublasGetProperty));
  });
}

}  // namespace gpuconform
