#include "kernels/cublas/lt_options.h"

#include <numeric>

#include "kernels/cublas/lt_algorithm.h"
#include "kernels/library_call.h"

namespace gpuconform::cublaslt {
namespace {

const Enumerators kTiles = {
#include "CUBLASLT_MATMUL_TILE.inc"
};
const Enumerators kStages = {
#include "CUBLASLT_MATMUL_STAGES.inc"
};
const Enumerators kClusters = {
#include "CUBLASLT_CLUSTER_SHAPE.inc"
};

using Values = std::vector<std::uint32_t>;

Values valuesFrom(std::uint32_t first, std::size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// One algorithm, and the values that its settings can have.
struct Range {
  Algorithm start;  ///< the library's own configuration, where it has one
  Values tiles, stages, customOptions, swizzles, clusters, splits, reductions;

  Range(const Matmul& matmul, const Algorithm& algorithm)
      : start(matmul.heuristic(algorithm).value_or(algorithm)),
        tiles(capabilities(algorithm, CUBLASLT_ALGO_CAP_TILE_IDS)),
        stages(capabilities(algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS)),
        customOptions(valuesFrom(0, capability(algorithm, CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX) + 1)),
        swizzles(valuesFrom(0, capability(algorithm, CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT) + 1)),
        clusters{CUBLASLT_CLUSTER_SHAPE_AUTO},
        reductions(reductionsOf(algorithm)) {
    constexpr Index kMostSplits = 256;
    splits = valuesFrom(1, reductions.empty() ? 1 : std::min(matmul.op().k, kMostSplits));
    // No capability tells which algorithms have clusters, but the library's own choice does.
    if (configured<std::uint16_t>(start, CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID) == CUBLASLT_CLUSTER_SHAPE_AUTO) return;
    for (const auto& [shape, name] : kClusters) {
      if (shape != CUBLASLT_CLUSTER_SHAPE_AUTO) clusters.push_back(shape);
    }
  }
};

template <class Value = std::uint32_t, class NameOf>
Value tune(Options& options, std::string_view option, Algorithm& algorithm,
           cublasLtMatmulAlgoConfigAttributes_t attribute, const Values& values, NameOf nameOfValue) {
  const std::size_t usual = std::ranges::find(values, configured<Value>(algorithm, attribute)) - values.begin();
  const auto chosen = static_cast<Value>(values[options.choose(
      option, values.size(), [&](std::size_t place) { return nameOfValue(values[place]); }, usual % values.size())]);
  configure<Value>(algorithm, attribute, chosen);
  return chosen;
}

Algorithm tuned(const Range& range, Options& options) {
  const auto asNumber = [](std::uint32_t value) { return std::to_string(value); };
  const auto in = [](const Enumerators& names) { return [&](std::uint32_t value) { return nameIn(names, value); }; };
  Algorithm algorithm = range.start;
  tune(options, "tile", algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID, range.tiles, in(kTiles));
  tune(options, "stages", algorithm, CUBLASLT_ALGO_CONFIG_STAGES_ID, range.stages, in(kStages));
  tune(options, "option", algorithm, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION, range.customOptions, asNumber);
  tune(options, "swizzle", algorithm, CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING, range.swizzles, asNumber);
  tune<std::uint16_t>(options, "cluster", algorithm, CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, range.clusters,
                      in(kClusters));
  if (tune(options, "splits", algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, range.splits, asNumber) == 1) {
    configure(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, CUBLASLT_REDUCTION_SCHEME_NONE);
  } else {
    tune(options, "reduction", algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, range.reductions, nameOfReduction);
  }
  return algorithm;
}

}  // namespace

Tuner<Gemm> tunerOf(const Gemm& op, Compute compute) {
  const Matmul matmul(op, compute);
  const std::vector<Algorithm> algorithms = candidatesFor(matmul);
  return [=, ranges = std::map<std::size_t, Range>()](Options& options) mutable -> std::optional<Variant<Gemm>> {
    const std::size_t chosen = options.variant(algorithms.size() + 1, [&](std::size_t place) {
      return place < algorithms.size() ? nameOf(algorithms[place]) : "best_fit";
    });
    if (chosen == algorithms.size()) {
      const std::optional<Algorithm> best = matmul.heuristic({});
      return best ? variantOf(matmul, *best, "") : std::nullopt;
    }
    return variantOf(matmul, tuned(ranges.try_emplace(chosen, matmul, algorithms[chosen]).first->second, options), "");
  };
}

}  // namespace gpuconform::cublaslt
