#include "kernels/cublas/cublas.h"

#include <map>

#include "gpuconform/ops/case_text.h"
#include "kernels/caller_steps.h"
#include "kernels/cublas/common.h"
#include "kernels/cublas/emulation.h"
#include "kernels/library_call.h"

namespace gpuconform {
namespace {

enum class Mode : std::uint8_t { kDefault, kPedantic, kTf32, kBf16x9, kFp64Emulated };

template <class Op, class T>
std::span<T> storageOfC(const Call<Op, T>& call) {
  return {call.c, static_cast<std::size_t>(outputOf(call.op.operands()).layout.spanFromFirst())};
}

// Calls `multiply(handle)` with the handle in that mode.
template <class Op, class T>
void runIn(Mode mode, const Call<Op, T>& call, const std::function<void(cublasHandle_t)>& multiply) {
  thread_local std::map<Mode, Owned<cublasHandle_t>> handles;
  if (!handles[mode]) handles[mode] = own<cublasHandle_t>([](auto* made) { check(cublasCreate(made)); }, cublasDestroy);
  cublasHandle_t handle = handles[mode].get();
  // Emulation allocates what it needs; with too little of ours it would not run.
  if (mode == Mode::kBf16x9 || mode == Mode::kFp64Emulated) check(cublasSetStream(handle, streamOf(call)));
  if constexpr (std::is_same_v<T, float>) {
    if (mode == Mode::kBf16x9) return runInBf16x9(handle, storageOfC(call), [&] { multiply(handle); });
  }
  if (mode == Mode::kFp64Emulated) {
    return runInFixedPoint(handle, caseText(call.op), call.template workspace<int>(1), [&] { multiply(handle); });
  }
  if (mode == Mode::kPedantic) check(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH));
  if (mode == Mode::kTf32) check(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
  giveStreamAndWorkspace(handle, call);
  multiply(handle);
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
void multiply(cublasHandle_t handle, const Call<Gemm, T>& call) {
  const Gemm& op = call.op;
  const T alpha = call.alpha(), beta = call.beta();
  const auto transA = cublasOperation(op.transposesA()), transB = cublasOperation(op.transposesB());
  const Size m = narrow<Size>(op.m), n = narrow<Size>(op.n), k = narrow<Size>(op.k);
  const Size lda = narrow<Size>(op.lda()), ldb = narrow<Size>(op.ldb()), ldc = narrow<Size>(op.ldc());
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
void multiply(cublasHandle_t handle, const Call<Syrk, T>& call) {
  const Syrk& op = call.op;
  const T alpha = call.alpha(), beta = call.beta();
  const auto function = pickFor<T, Size>(cublasSsyrk, cublasDsyrk, cublasSsyrk_64, cublasDsyrk_64);
  check(function(handle, op.fill == Fill::kUpper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
                 cublasOperation(op.transposesA()), narrow<Size>(op.n), narrow<Size>(op.k), &alpha, call.a,
                 narrow<Size>(op.lda()), &beta, call.c, narrow<Size>(op.ldc())));
}

template <class Size, class Op, class T>
void run(Mode mode, const Call<Op, T>& call) {
  runIn(mode, call, [&](cublasHandle_t handle) { multiply<Size>(handle, call); });
  if constexpr (std::is_same_v<Op, Syrk>) {
    if (call.op.fill == Fill::kFull) completeSymmetric(call);
  }
}

template <class Size, class... T>
void add(Subjects& subjects, const std::string& name, Mode mode, const Traits& traits) {
  const auto function = [mode](const auto& call) { run<Size>(mode, call); };
  subjects.add<Gemm, T...>(name, function, asynchronous(traits));
  subjects.add<Syrk, T...>(name, function, traits);  // whose second triangle is filled on the default stream
}

// A call without the evidence is unsupported, so the remark holds for every pass.
template <class T>
void addEmulated(Subjects& subjects, const std::string& name, Mode mode, const std::string& evidence) {
  const Traits traits{.arithmetic = Arithmetic::kEmulated, .repeatable = mode == Mode::kBf16x9};
  const auto list = [=]<class Op>(const Op&, T) {
    return std::vector<Variant<Op, T>>{{"", traits, [mode](const auto& call) { run<int>(mode, call); }, evidence}};
  };
  subjects.addVariants<Gemm, T>(name, list);
  subjects.addVariants<Syrk, T>(name, list);
}

}  // namespace

void addCublasSubjects(Subjects& subjects) {
  add<int>(subjects, "cublas", Mode::kDefault, {.repeatable = true});
  add<std::int64_t>(subjects, "cublas_64", Mode::kDefault, {.repeatable = true});
  add<int>(subjects, "cublas_pedantic", Mode::kPedantic, {.repeatable = true});
  add<int, float>(subjects, "cublas_tf32", Mode::kTf32, {.arithmetic = Arithmetic::kTf32, .repeatable = true});
  addEmulated<float>(subjects, "cublas_bf16x9", Mode::kBf16x9, "emulation ran: the bits differ from default math's");
  addEmulated<double>(subjects, "cublas_fp64_emulated", Mode::kFp64Emulated, "emulation ran, as cuBLAS reports");
  subjects.addLibrary([] {
    return loadedLibrary("cublas", versionFrom(cublasGetProperty), reinterpret_cast<const void*>(cublasGetProperty));
  });
}

}  // namespace gpuconform
