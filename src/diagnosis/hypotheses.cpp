#include "src/diagnosis/hypotheses.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuconform {

// Atomics change the last bits from run to run. Here the gross errors themselves come and go.
Explanation race(const Evidence& evidence) {
  const double gross = std::max(1e-3, 32 * formatOf(evidence.outputType()).roundoff);
  const Trial& first = evidence.failure();
  const std::optional<Trial> second = first.judgement.error > gross ? evidence.rerun(evidence.anyCase()) : std::nullopt;
  if (!second || second->judgement.values.size() == 0) return std::nullopt;
  const bool errorsMove = std::ranges::any_of(evidence.observations(), [&](const Observation& seen) {
    const long double error = std::abs(seen.actual - seen.right);
    return seen.trial == &first && seen.isBad && error > gross * std::abs(seen.right) &&
           std::abs(second->judgement.values[seen.position] - seen.actual) > error / 4;
  });
  if (!errorsMove) return std::nullopt;
  return "a race, or a read of memory that was never set: the errors change from run to run";
}

Explanation neverWritten(const Evidence& evidence) {
  if (!evidence.holdsForAllBad([](const Array& values, Index at) { return values.isPoisoned(at); }))
    return std::nullopt;
  return kNeverWritten.text;
}

Explanation zeros(const Evidence& evidence) {
  const auto& observations = evidence.observations();
  const auto isZero = [](const Observation& seen) { return seen.actual == 0; };
  const auto isLost = [&](const Observation& seen) { return isZero(seen) && seen.right != 0; };
  if (std::ranges::none_of(observations, isLost) ||
      !std::ranges::all_of(observations, [&](const Observation& seen) { return !seen.isBad || isZero(seen); })) {
    return std::nullopt;
  }
  return fmt::format("{}: the result is never stored, or is cleared afterwards",
                     std::ranges::all_of(observations, isZero) ? "an output of zeros" : "zeros in place of values");
}

}  // namespace gpuconform
