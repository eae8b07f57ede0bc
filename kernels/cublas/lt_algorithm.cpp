#include "kernels/cublas/lt_algorithm.h"

#include "kernels/library_call.h"

namespace gpuconform::cublaslt {
namespace {

const Enumerators& reductionNames() {
  static const Enumerators kNames = {{CUBLASLT_REDUCTION_SCHEME_INPLACE, "inplace"},
                                     {CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, "compute_type"},
                                     {CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE, "output_type"}};
  return kNames;
}

bool takesTf32(const Algorithm& algorithm) {
  const auto flags = capability<std::uint64_t>(algorithm, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS);
  return (flags & CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32) != 0;
}

bool isAlignedFor(const Matmul& matmul, const Algorithm& algorithm) {
  const auto [a, b, c] = matmul.alignments();
  return a >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES) &&
         b >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES) &&
         c >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES) &&
         c >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES);
}

// From the compute type, its numerical flags and its reduction scheme. Not every algorithm has flags.
Traits traitsOf(const Matmul& matmul, const Algorithm& algorithm) {
  const Compute compute = matmul.compute();
  Traits traits{.repeatable = true};
  const std::uint32_t scheme = configured(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME);
  const auto splits = configured<std::int32_t>(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM);
  const bool keepsPartsInOutput =
      scheme == CUBLASLT_REDUCTION_SCHEME_INPLACE || scheme == CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE;
  if (keepsPartsInOutput && splits > 1 && formatOf(matmul.op().outputType()).isNarrowFloat()) {
    traits.arithmetic = compute.isFastAccum ? Arithmetic::kFastSumNarrowPartials : Arithmetic::kNarrowPartials;
    traits.splits = splits;
  } else if (compute.isFastAccum) {
    traits.arithmetic = Arithmetic::kFastSum;
  }
  if (takesTf32(algorithm)) traits.arithmetic = Arithmetic::kTf32;
  if (compute.isInInputType) traits.arithmetic = Arithmetic::kNarrowSum;
  // The scales of blocks are rearranged on the host.
  return matmul.op().scale == Scale::kBlock ? traits : asynchronous(traits);
}

}  // namespace

std::string nameOf(const Algorithm& algorithm) {
  return "algo" + std::to_string(configured(algorithm, CUBLASLT_ALGO_CONFIG_ID));
}

std::vector<Algorithm> candidatesFor(const Matmul& matmul) {
  std::vector<Algorithm> algorithms = matmul.algorithms();
  // The plain compute type has the algorithms without TF32 already.
  std::erase_if(algorithms, [&](const Algorithm& each) {
    return takesTf32(each) != matmul.compute().isTf32 || !isAlignedFor(matmul, each);
  });
  return algorithms;
}

std::vector<std::uint32_t> reductionsOf(const Algorithm& algorithm) {
  std::vector<std::uint32_t> schemes;
  if (capability(algorithm, CUBLASLT_ALGO_CAP_SPLITK_SUPPORT) == 0) return schemes;
  for (const auto& [scheme, name] : reductionNames()) {
    if ((capability(algorithm, CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK) & scheme) != 0) schemes.push_back(scheme);
  }
  return schemes;
}

std::string nameOfReduction(std::uint32_t scheme) { return nameIn(reductionNames(), scheme); }

std::optional<Variant<Gemm>> variantOf(const Matmul& matmul, const Algorithm& algorithm, const std::string& name) {
  const auto bytes = matmul.workspaceOf(algorithm);
  if (!bytes) return std::nullopt;
  return {{name, traitsOf(matmul, algorithm), [=](const auto& call) { matmul.run(call, algorithm, *bytes); }}};
}

}  // namespace gpuconform::cublaslt
