#include "src/oracle/sum/hypotheses/fit.h"

#include <algorithm>

#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {

long double roundingOf(const Sum& sum, long double value, Precision precision) {
  if (isOrderFree(sum, precision)) return 0;
  // Wide enough for sums that truncate, as those of tensor cores do.
  const Format format = formatOf(precision);
  const Magnitudes magnitudes = magnitudesOf(sum);
  const auto n = static_cast<long double>(magnitudes.nonzero + kExtraRoundings);
  return format.roundoff * (2 * std::sqrt(n) + n / 4) * errorScale(value, magnitudes.euclidean) +
         n * format.smallestSubnormal;
}

std::optional<double> fitOf(const Evidence& evidence, const SumModel& model, Reach reach, Index candidates) {
  constexpr double kBitsBeyondChance = 14;
  double gain = 0;
  double changed = 0;
  for (const Observation& seen : evidence.observations()) {
    if (reach == Reach::kBadElements && !seen.isBad) continue;
    const Sum sum = model(seen);
    const long double predicted = exactValue(sum);
    if (!std::isfinite(predicted) || !std::isfinite(seen.actual)) {
      if (!sameValue<long double>(predicted, seen.actual)) return std::nullopt;
      continue;
    }
    const long double ulp = ulpOf(evidence.precision(), seen.actual);
    const long double miss = std::abs(seen.actual - predicted);
    if (miss > ulp * 0.501L && miss > roundingOf(sum, predicted, evidence.precision())) return std::nullopt;
    if (predicted == seen.right) continue;
    const long double error = std::isfinite(seen.right) ? std::abs(seen.actual - seen.right) : ulp * 1024;
    gain += static_cast<double>(std::log2(std::max(error, ulp / 4) / std::max(miss, ulp / 4)));
    changed += 1;
  }
  return gain >= kBitsBeyondChance + changed + std::log2(candidates) ? std::optional(gain) : std::nullopt;
}

}  // namespace gpuconform
