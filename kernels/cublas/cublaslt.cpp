#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "kernels/cublas/cublas.h"
#include "kernels/cublas/lt_algorithm.h"
#include "kernels/cublas/lt_options.h"
#include "kernels/library_call.h"
#include "src/support/hash.h"

namespace gpuconform {
namespace cublaslt {
namespace {

// The algorithms that take one case.
class Search {
 public:
  Search(const Gemm& op, Compute compute) : op_(op), text_(caseText(op)), matmul_(op, compute) {}

  std::vector<Variant<Gemm>> variants() && {
    for (Algorithm algorithm : candidatesFor(matmul_)) {
      if (const auto tiling = chooseTiling(algorithm)) addSplits(algorithm, nameOf(algorithm) + "_" + *tiling);
    }
    // This is what a framework runs. For plain float and double, it is what the classic API runs too.
    if (!isWide(op_.precision) || !op_.features().empty()) {
      if (const auto best = matmul_.heuristic({})) addIfAccepted(*best, "best_fit");
    }
    return std::move(found_);
  }

 private:
  // Tiles, stages and options make up to millions of combinations. Each case draws its own, so that the suite as a
  // whole ranges over them. Where few are valid, the library's heuristic picks one.
  [[nodiscard]] std::optional<std::string> chooseTiling(Algorithm& algorithm) const {
    const auto tiles = capabilities(algorithm, CUBLASLT_ALGO_CAP_TILE_IDS);
    const auto stages = capabilities(algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS);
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
    // Counts that divide k and counts that do not, in turn.
    const auto splits = static_cast<std::uint32_t>(2 + hashOf(1, text_) % 6);
    if (op_.k < 16 * Index{splits}) return;
    configure(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, splits);
    for (const std::uint32_t scheme : reductionsOf(algorithm)) {
      configure(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, scheme);
      addIfAccepted(algorithm, fmt::format("{}_split{}_{}", name, splits, nameOfReduction(scheme)));
    }
  }

  void addIfAccepted(const Algorithm& algorithm, const std::string& name) {
    if (const auto variant = variantOf(matmul_, algorithm, name)) found_.push_back(*variant);
  }

  const Gemm& op_;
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
    subjects.addOptions<Gemm>(name, [=](const Gemm& op) { return cublaslt::tunerOf(op, compute); });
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
