#include "gpuconform/verdict/plain_sum_rule.h"

#include <algorithm>

#include "gpuconform/verdict/rules.h"

namespace gpuconform {

void applyPlainSumRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  const PlainSumSample& sample = reference.plainSumSample();
  if (sample.elements.size() < PlainSumSample::kFewest) {
    if (judgement.threshold > 0.01) judgement.reason = "a weak check: the sums are long, and too few to sample";
    return;
  }
  long double squares = 0;
  long double largest = 0;
  Index furthest = 0;
  for (const auto& [position, exact, scale] : sample.elements) {
    const long double error = std::abs(judgement.values[position] - exact) / scale;
    squares += error * error;
    if (error > largest) std::tie(largest, furthest) = std::tie(error, position);
  }
  const Threshold& setting = standard.thresholds.at("versus_plain_sum");
  const Measure measure{"RMS error against the exact values",
                        static_cast<double>(std::sqrt(squares / sample.elements.size())),
                        setting.value * sample.plainError, &setting};
  if (!(measure.error <= measure.threshold)) {
    measure.failIn(judgement, Status::kFail);
    judgement.shown = furthest;
  } else if (measure.isWorseThan({{}, judgement.error.value_or(0), judgement.threshold.value_or(0)})) {
    measure.recordIn(judgement);
  }
}

}  // namespace gpuconform
