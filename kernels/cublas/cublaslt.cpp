#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "kernels/cublas/cublas.h"
#include "kernels/cublas/lt_matmul.h"
#include "kernels/library_call.h"
#include "src/support/hash.h"

namespace gpuconform {
namespace cublaslt {
namespace {

template <class Value>
std::vector<Value> capabilities(const Algorithm& algorithm, cublasLtMatmulAlgoCapAttributes_t attribute) {
  std::size_t bytes = 0;
  check(cublasLtMatmulAlgoCapGetAttribute(&algorithm, attribute, nullptr, 0, &bytes));
  // Zero also stands for "undefined" in an algorithm without tiles or stages.
  std::vector<Value> values(std::max<std::size_t>(bytes / sizeof(Value), 1));
  if (bytes > 0) check(cublasLtMatmulAlgoCapGetAttribute(&algorithm, attribute, values.data(), bytes, &bytes));
  return values;
}

template <class Value = std::uint32_t>
Value capability(const Algorithm& algorithm, cublasLtMatmulAlgoCapAttributes_t attribute) {
  return capabilities<Value>(algorithm, attribute)[0];
}

bool hasFlag(const Algorithm& algorithm, std::uint64_t flag) {
  return (capability<std::uint64_t>(algorithm, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS) & flag) != 0;
}

void configure(Algorithm& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute, std::uint32_t value) {
  check(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, attribute, &value, sizeof(value)));
}

std::int32_t configured(const Algorithm& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute) {
  std::int32_t value = 0;
  std::size_t written = 0;
  check(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, attribute, &value, sizeof(value), &written));
  return value;
}

// The algorithms that take one case.
class Search {
 public:
  Search(const Gemm& op, Compute compute) : op_(op), compute_(compute), text_(caseText(op)), matmul_(op, compute) {}

  std::vector<Variant<Gemm>> variants() && {
    for (Algorithm algorithm : matmul_.algorithms()) {
      // The plain compute type has the algorithms without TF32 already.
      if (hasFlag(algorithm, CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32) != compute_.isTf32 || !isAlignedFor(algorithm))
        continue;
      const std::int32_t id = configured(algorithm, CUBLASLT_ALGO_CONFIG_ID);
      if (const auto tiling = chooseTiling(algorithm)) addSplits(algorithm, fmt::format("algo{}_{}", id, *tiling));
    }
    // This is what a framework runs. For plain float and double, it is what the classic API runs too.
    if (!isWide(op_.precision) || !op_.features().empty()) {
      if (const auto best = matmul_.heuristic({})) addIfAccepted(*best, "best_fit");
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool isAlignedFor(const Algorithm& algorithm) const {
    const auto [a, b, c] = matmul_.alignments();
    return a >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES) &&
           b >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES) &&
           c >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES) &&
           c >= capability(algorithm, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES);
  }

  // Tiles, stages and options make up to millions of combinations. Each case draws its own, so that the suite as a
  // whole ranges over them. Where few are valid, the library's heuristic picks one.
  [[nodiscard]] std::optional<std::string> chooseTiling(Algorithm& algorithm) const {
    const auto tiles = capabilities<std::uint32_t>(algorithm, CUBLASLT_ALGO_CAP_TILE_IDS);
    const auto stages = capabilities<std::uint32_t>(algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS);
    const std::size_t options = capability(algorithm, CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX) + 1;
    const std::size_t combinations = tiles.size() * stages.size() * options;
    constexpr std::size_t kMostDraws = 200;
    const std::uint64_t key = hashOf(0, text_);
    for (std::size_t draw = 0; draw < std::min(combinations, kMostDraws); ++draw) {
      const std::size_t combination = (combinations <= kMostDraws ? key + draw : hashOf(key, draw)) % combinations;
      const std::uint32_t tile = tiles[combination % tiles.size()];
      const std::uint32_t stage = stages[combination / tiles.size() % stages.size()];
      const auto option = static_cast<std::uint32_t>(combination / tiles.size() / stages.size());
      configure(algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID, tile);
      configure(algorithm, CUBLASLT_ALGO_CONFIG_STAGES_ID, stage);
      configure(algorithm, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION, option);
      if (matmul_.workspaceOf(algorithm)) return fmt::format("tile{}_stages{}_option{}", tile, stage, option);
    }
    const auto chosen = combinations > kMostDraws ? matmul_.heuristic(algorithm) : std::nullopt;
    if (chosen) algorithm = *chosen;
    return chosen ? std::optional("heuristic") : std::nullopt;
  }

  void addSplits(Algorithm algorithm, const std::string& name) {
    addIfAccepted(algorithm, name);
    if (capability(algorithm, CUBLASLT_ALGO_CAP_SPLITK_SUPPORT) == 0) return;
    // Counts that divide k and counts that do not, in turn.
    const auto splits = static_cast<std::uint32_t>(2 + hashOf(1, text_) % 6);
    if (op_.k < 16 * Index{splits}) return;
    configure(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, splits);
    for (const auto& [scheme, word] : {std::pair(CUBLASLT_REDUCTION_SCHEME_INPLACE, "inplace"),
                                       std::pair(CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, "compute_type"),
                                       std::pair(CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE, "output_type")}) {
      if ((capability(algorithm, CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK) & scheme) == 0) continue;
      configure(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, scheme);
      addIfAccepted(algorithm, fmt::format("{}_split{}_{}", name, splits, word));
    }
  }

  // From the compute type, its numerical flags and its reduction scheme. Not every algorithm has flags.
  [[nodiscard]] Traits traitsOf(const Algorithm& algorithm) const {
    Traits traits{.repeatable = true};
    const std::int32_t scheme = configured(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME);
    const std::int32_t splits = configured(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM);
    const bool keepsPartsInOutput =
        scheme == CUBLASLT_REDUCTION_SCHEME_INPLACE || scheme == CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE;
    if (keepsPartsInOutput && splits > 1 && formatOf(op_.outputType()).isNarrowFloat()) {
      traits.arithmetic = compute_.isFastAccum ? Arithmetic::kFastSumNarrowPartials : Arithmetic::kNarrowPartials;
      traits.splits = splits;
    } else if (compute_.isFastAccum) {
      traits.arithmetic = Arithmetic::kFastSum;
    }
    if (hasFlag(algorithm, CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32)) traits.arithmetic = Arithmetic::kTf32;
    if (compute_.isInInputType) traits.arithmetic = Arithmetic::kNarrowSum;
    return traits;
  }

  void addIfAccepted(const Algorithm& algorithm, const std::string& name) {
    const auto bytes = matmul_.workspaceOf(algorithm);
    if (!bytes) return;
    const auto run = [matmul = matmul_, algorithm, bytes](const auto& call) { matmul.run(call, algorithm, *bytes); };
    found_.push_back({name, traitsOf(algorithm), run});
  }

  const Gemm& op_;
  Compute compute_;
  std::string text_;
  Matmul matmul_;
  std::vector<Variant<Gemm>> found_;
};

}  // namespace
}  // namespace cublaslt

void addCublasLtSubjects(Subjects& subjects) {
  const auto add = [&](const char* name, const std::vector<Precision>& types, cublaslt::Compute compute) {
    const auto list = [=](const Gemm& op) { return cublaslt::Search(op, compute).variants(); };
    subjects.addUntypedVariants<Gemm>(name, types, list, kFeaturesOfGemm);
  };
  add("cublaslt", {kInputTypes.begin(), kInputTypes.end()}, {});
  add("cublaslt_tf32", {Precision::kFloat}, {.isTf32 = true});
  add("cublaslt_16f", {Precision::kHalf}, {.isInInputType = true});
  add("cublaslt_fast_accum", {Precision::kE4m3, Precision::kE5m2}, {.isFastAccum = true});
  subjects.addLibrary([] {
    return loadedLibrary("cublaslt", versionFrom(cublasLtGetProperty),
                         reinterpret_cast<const void*>(cublasLtGetProperty));
  });
}

}  // namespace gpuconform
