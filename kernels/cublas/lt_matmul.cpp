#include "kernels/cublas/lt_matmul.h"

#include <algorithm>
#include <span>

#include "kernels/cuda/host_copy.h"
#include "kernels/library_call.h"
#include "src/support/blocks.h"

namespace gpuconform::cublaslt {
namespace {

// Stands for the bias and the scales until there are any: the choice of algorithms depends on whether they are set.
alignas(256) const std::byte kPlaceholder{};

cublasLtHandle_t handle() {
  thread_local const auto owned =
      own<cublasLtHandle_t>([](auto* made) { check(cublasLtCreate(made)); }, cublasLtDestroy);
  return owned.get();
}

void expectInManual(const ColumnMajorGemm& op) {
  const auto unless = [](bool holds, const char* reason) {
    if (!holds) throw Unsupported(reason);
  };
  // Unlike cuBLAS, which has the quick returns of BLAS. Some algorithms accept such a product, and then fail to run.
  unless(std::min({op.m, op.n, op.k}) > 0, "cuBLASLt promises nothing for an empty matrix");
  unless(op.biasAxis != BiasAxis::kN, "cuBLASLt's bias has one value for each element of a stored line of the output");
  unless(op.scale == Scale::kNone || isFp8(op.precision), "cuBLASLt scales FP8 inputs only");
  unless(op.batch == 1 || op.scale == Scale::kNone || op.scale == Scale::kTensor,
         "cuBLASLt shares no vector of scales in a batch");
  unless(op.beta == 0 || !isFp8(op.outputType()), "cuBLASLt reads no old output in FP8");
  unless(op.biasAxis == BiasAxis::kNone || !isFp8(op.precision) || formatOf(op.outputType()).bytes == 2,
         "cuBLASLt's bias for FP8 inputs has 16 bits");
  const auto isZeroOrOne = [](double factor) { return factor == 0 || factor == 1; };
  unless(op.precision != Precision::kInt8 || (isZeroOrOne(op.alpha) && isZeroOrOne(op.beta)),
         "cuBLASLt takes an int32 alpha and beta of 0 or 1 only");
}

// The library wants its pointers aligned, which those of a fenced case are not.
void* alignedCopyOf(const UntypedCall<Gemm>& call, const void* from, std::size_t bytes) {
  void* copy = call.workspace(bytes);
  check(cudaMemcpyAsync(copy, from, bytes, cudaMemcpyDeviceToDevice, streamOf(call)));
  return copy;
}

// The transpose of a row-major matrix of scales, with each of its rows filled up to a multiple of `alignment`.
void* transposedCopyOf(const UntypedCall<Gemm>& call, const float* from, const Indices& shape, Index alignment) {
  const std::vector<float> given = copyToHost(from, shape[0] * shape[1]);
  const Index length = roundUp(shape[0], alignment);
  std::vector<float> turned(length * shape[1]);
  for (Index i = 0; i < std::ssize(given); ++i) turned[i % shape[1] * length + i / shape[1]] = given[i];
  auto* copy = call.workspace<float>(turned.size());
  copyToDevice(turned, copy);
  return copy;
}

}  // namespace

bool accepts(cublasStatus_t status, std::source_location where) {
  const bool refuses = status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH ||
                       status == CUBLAS_STATUS_INVALID_VALUE;
  if (!refuses) check(status, where);
  return !refuses;
}

template <class Value>
void Matmul::set(cublasLtMatmulDescAttributes_t attribute, Value value) const {
  check(cublasLtMatmulDescSetAttribute(description_.get(), attribute, static_cast<const void*>(&value), sizeof(Value)));
}

Matmul::Matmul(const Gemm& op, Compute compute)
    : op_(op),
      way_(compute),
      sums_(compute.isInInputType ? op.precision : formatOf(op.precision).accumulator),
      typeOfC_(isFp8(op.outputType()) ? Precision::kBfloat16 : op.outputType()),
      compute_(compute.isTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : computeTypeOf(sums_)) {
  expectInManual(op_);
  description_ =
      own<cublasLtMatmulDesc_t>([&](auto* made) { check(cublasLtMatmulDescCreate(made, compute_, cudaTypeOf(sums_))); },
                                cublasLtMatmulDescDestroy);
  set(CUBLASLT_MATMUL_DESC_TRANSA, cublasOperation(op_.transposesA()));
  set(CUBLASLT_MATMUL_DESC_TRANSB, cublasOperation(op_.transposesB()));
  if (compute.isFastAccum) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  describeEpilogue();
  describeScales();

  const Operands operands = op_.operands();
  const Indices a = operands[0].storedShape(), b = operands[1].storedShape();
  a_ = layoutOf(op_.precision, a.rbegin()[1], a.back(), op_.lda(), op_.strideA());
  b_ = layoutOf(op_.typeOfB(), b.rbegin()[1], b.back(), op_.ldb(), op_.strideB());
  c_ = layoutOf(typeOfC_, op_.m, op_.n, op_.ldc(), op_.strideC());
  d_ = layoutOf(op_.outputType(), op_.m, op_.n, op_.ldc(), op_.strideC());
  const auto alignmentOfEntries = [&](const Operand& operand, Index stride) {
    const std::size_t bits =
        alignmentOf(op_, operand) | (op_.batch == 1 ? 0 : stride * formatOf(operand.precision).bytes);
    return static_cast<std::uint32_t>(bits & -bits);
  };
  alignments_ = {alignmentOfEntries(operands[0], op_.strideA()), alignmentOfEntries(operands[1], op_.strideB()),
                 alignmentOfEntries(operands.back(), op_.strideC())};
}

void Matmul::describeEpilogue() const {
  const bool hasBias = op_.biasAxis != BiasAxis::kNone;
  cublasLtEpilogue_t epilogue = hasBias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
  if (op_.activation == Activation::kRelu) epilogue = hasBias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  if (op_.activation == Activation::kGelu) epilogue = hasBias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
  if (!hasBias) return;
  set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, &kPlaceholder);
  if (isFp8(op_.precision)) set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, cudaTypeOf(op_.outputType()));
}

void Matmul::describeScales() const {
  if (op_.scale == Scale::kNone) return;
  set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, &kPlaceholder);
  set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, &kPlaceholder);
  if (op_.scale == Scale::kTensor) return;
#if CUBLAS_VERSION >= 120900
  const bool isVector = op_.scale == Scale::kVector;
  const auto ofOurA = isVector ? CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F : CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F;
  const auto ofOurB =
      isVector ? CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F : CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F;
  set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, op_.isSwapped ? ofOurB : ofOurA);
  set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, op_.isSwapped ? ofOurA : ofOurB);
#else
  throw Unsupported("scales for vectors and blocks need cuBLAS 12.9");
#endif
}

// Scales of 1 x 128 run along the rows of A first. Those of 128 x 128 run along k, in lines of whole 16 bytes.
void Matmul::pointToScales(const UntypedCall<Gemm>& call) const {
  const Operands operands = call.op.operands();
  const auto copyOf = [&](const char* name, Index alignment) {
    const Layout& layout = operands[indexOfOperand(operands, name)].layout;
    const auto* given = call.operand(name).as<const float>();
    return op_.scale == Scale::kBlock ? transposedCopyOf(call, given, layout.shape, alignment)
                                      : alignedCopyOf(call, given, layout.count() * sizeof(float));
  };
  void* ofOurA = copyOf("a_scale", 1);
  void* ofOurB = copyOf("b_scale", 4);
  set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, op_.isSwapped ? ofOurB : ofOurA);
  set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, op_.isSwapped ? ofOurA : ofOurB);
}

Owned<cublasLtMatrixLayout_t> Matmul::layoutOf(Precision type, Index rows, Index columns, Index leading,
                                               Index stride) const {
  auto layout = own<cublasLtMatrixLayout_t>(
      [&](auto* made) { check(cublasLtMatrixLayoutCreate(made, cudaTypeOf(type), rows, columns, leading)); },
      cublasLtMatrixLayoutDestroy);
  if (const int batch = narrow(op_.batch); batch > 1) {
    check(cublasLtMatrixLayoutSetAttribute(layout.get(), CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof(batch)));
    check(cublasLtMatrixLayoutSetAttribute(layout.get(), CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                           sizeof(stride)));
  }
  return layout;
}

std::vector<Algorithm> Matmul::algorithms() const {
  const auto withTypes = [&](auto function, auto... rest) {
    return accepts(function(handle(), compute_, cudaTypeOf(sums_), cudaTypeOf(op_.precision), cudaTypeOf(op_.typeOfB()),
                            cudaTypeOf(typeOfC_), cudaTypeOf(op_.outputType()), rest...));
  };
  std::array<int, 128> ids{};
  int count = 0;
  std::vector<Algorithm> found;
  if (!withTypes(cublasLtMatmulAlgoGetIds, static_cast<int>(ids.size()), ids.data(), &count)) return found;
  for (const int id : std::span(ids).first(count)) {
    if (Algorithm algorithm{}; withTypes(cublasLtMatmulAlgoInit, id, &algorithm)) found.push_back(algorithm);
  }
  return found;
}

std::optional<Algorithm> Matmul::heuristic(const std::optional<Algorithm>& like) const {
  const auto preference = own<cublasLtMatmulPreference_t>(
      [](auto* made) { check(cublasLtMatmulPreferenceCreate(made)); }, cublasLtMatmulPreferenceDestroy);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof(value)));
  };
  prefer(CUBLASLT_MATMUL_PREF_SEARCH_MODE, like ? CUBLASLT_SEARCH_LIMITED_BY_ALGO_ID : CUBLASLT_SEARCH_BEST_FIT);
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{kWorkspaceBytes});
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignments_[0]);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignments_[1]);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignments_[2]);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignments_[2]);
  cublasLtMatmulHeuristicResult_t result{};
  if (like) result.algo = *like;
  int found = 0;
  const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
      handle(), description_.get(), a_.get(), b_.get(), c_.get(), d_.get(), preference.get(), 1, &result, &found);
  return accepts(status) && found == 1 ? std::optional(result.algo) : std::nullopt;
}

std::optional<std::size_t> Matmul::workspaceOf(const Algorithm& algorithm) const {
  cublasLtMatmulHeuristicResult_t result{};
  const cublasStatus_t status = cublasLtMatmulAlgoCheck(handle(), description_.get(), a_.get(), b_.get(), c_.get(),
                                                        d_.get(), &algorithm, &result);
  return accepts(status) ? std::optional(result.workspaceSize) : std::nullopt;
}

void Matmul::run(const UntypedCall<Gemm>& call, const Algorithm& algorithm, std::size_t workspaceBytes) const {
  if (op_.scale != Scale::kNone) pointToScales(call);
  if (const void* bias = call.operand("bias").data; op_.biasAxis != BiasAxis::kNone)
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, alignedCopyOf(call, bias, op_.m * formatOf(op_.outputType()).bytes));
  const Scalars scalars(op_, sums_);
  void* output = call.output().data;
  check(cublasLtMatmul(handle(), description_.get(), scalars.alpha(), op_.aOf(call), a_.get(), op_.bOf(call), b_.get(),
                       scalars.beta(), typeOfC_ == op_.outputType() ? output : nullptr, c_.get(), output, d_.get(),
                       &algorithm, workspaceBytes == 0 ? nullptr : call.workspace(workspaceBytes), workspaceBytes,
                       streamOf(call)));
}

}  // namespace gpuconform::cublaslt
