#include "kernels/cublas/column_major.h"
#include "kernels/cublas/common.h"
#include "kernels/cublas/cublas.h"
#include "kernels/library_call.h"

namespace gpuconform {
namespace {

constexpr auto kWithoutReducedPrecision =
    static_cast<cublasMath_t>(CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);

// `sums` is the type of the accumulator, and of alpha and beta.
void multiplyEx(const UntypedCall<Gemm>& call, Precision sums, cublasMath_t math) {
  thread_local const auto owned = own<cublasHandle_t>([](auto* made) { check(cublasCreate(made)); }, cublasDestroy);
  cublasHandle_t handle = owned.get();
  check(cublasSetMathMode(handle, math));
  giveStreamAndWorkspace(handle, call);

  const ColumnMajorGemm op(call.op);
  const Scalars scalars(op, sums);
  const auto transA = cublasOperation(op.transposesA()), transB = cublasOperation(op.transposesB());
  const cudaDataType input = cudaTypeOf(op.precision), output = cudaTypeOf(op.outputType());
  const int m = narrow(op.m), n = narrow(op.n), k = narrow(op.k);
  const int lda = narrow(op.lda()), ldb = narrow(op.ldb()), ldc = narrow(op.ldc());
  if (op.batch == 1) {
    check(cublasGemmEx(handle, transA, transB, m, n, k, scalars.alpha(), op.aOf(call), input, lda, op.bOf(call), input,
                       ldb, scalars.beta(), call.output().data, output, ldc, computeTypeOf(sums), CUBLAS_GEMM_DEFAULT));
  } else {
    check(cublasGemmStridedBatchedEx(handle, transA, transB, m, n, k, scalars.alpha(), op.aOf(call), input, lda,
                                     op.strideA(), op.bOf(call), input, ldb, op.strideB(), scalars.beta(),
                                     call.output().data, output, ldc, op.strideC(), narrow(op.batch),
                                     computeTypeOf(sums), CUBLAS_GEMM_DEFAULT));
  }
}

}  // namespace

void addCublasExSubjects(Subjects& subjects) {
  const auto add = [&](const char* name, const std::vector<Precision>& types, Arithmetic arithmetic,
                       cublasMath_t math) {
    const auto run = [=](const UntypedCall<Gemm>& call) {
      const Precision input = call.op.precision;
      multiplyEx(call, arithmetic == Arithmetic::kNarrowSum ? input : formatOf(input).accumulator, math);
    };
    subjects.addUntyped<Gemm>(
        name, types, run,
        asynchronous({.arithmetic = arithmetic, .repeatable = true, .features = {Feature::kOut, Feature::kLayout}}));
  };
  add("cublas_ex", kTypesOf16Bits + std::vector{Precision::kInt8}, Arithmetic::kIeee, kWithoutReducedPrecision);
  add("cublas_ex_reduced", kTypesOf16Bits, Arithmetic::kNarrowPartials, CUBLAS_DEFAULT_MATH);
  add("cublas_ex_16f", {Precision::kHalf}, Arithmetic::kNarrowSum, CUBLAS_DEFAULT_MATH);
}

}  // namespace gpuconform
