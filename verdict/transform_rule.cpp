#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/verdict/rules.h"

// FFT and Winograd do not add up the original products: their error is spread over all elements and follows the size
// of the whole result. So the rule is on norms, and its thresholds are measured, not derived.

namespace gpuconform {
namespace {

std::string keyOf(const Standard& standard) { return fmt::format("transform.{}", nameOf(standard.traits.arithmetic)); }

}  // namespace

std::optional<std::string> whyNotForTransforms(const Case& anyCase, const Standard& standard) {
  for (const std::string& key : {keyOf(standard), std::string("transform.peak")}) {
    if (!standard.thresholds.contains(key)) return fmt::format("the tolerances have no {}.{}", opNameOf(anyCase), key);
  }
  const Family family = partOf<Op>(anyCase)->data;
  const bool isOfOneMagnitude = family <= Family::kOnes || family == Family::kInt8;
  if (isOfOneMagnitude) return std::nullopt;
  return "FFT and Winograd are judged on finite inputs of one magnitude only";
}

void applyTransformRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  const Array& actual = judgement.values;
  const Array& expected = reference.expected();
  const Array& q = reference.scales(Norm::kEuclidean);
  const auto square = [](long double value) { return value * value; };
  // Terms of one sign add up to far more than Q, and the error grows with them.
  const bool hasRandomSigns = termsOf(reference.anyCase()) == Terms::kRandomSign;
  long double errors = 0;
  long double scales = 0;
  Index furthest = 0;
  double largest = 0;
  for (Index i = 0; i < actual.size(); ++i) {
    if (sameValue(actual[i], expected[i]) && !std::isfinite(actual[i]) && !actual.isPoisoned(i)) continue;
    errors += square(actual[i] - expected[i]);
    scales += square(hasRandomSigns ? q[i] : std::max(q[i], std::abs(expected[i])));
    const double distance = std::abs(actual[i] - expected[i]);
    if (!std::isnan(largest) && !(distance <= largest)) std::tie(largest, furthest) = std::tie(distance, i);
  }
  const Threshold& setting = standard.thresholds.at(keyOf(standard));
  const Measure measure{"normwise error", errors == 0 ? 0 : static_cast<double>(std::sqrt(errors / scales)),
                        setting.value * formatOf(reference.precision()).roundoff, &setting};
  measure.recordIn(judgement);
  if (hasRandomSigns && std::isfinite(measure.error)) {
    judgement.bits = bitsKept(reference.precision(), measure.error);
  }
  // A norm over many elements would hide one that is plainly wrong.
  const Threshold& peakSetting = standard.thresholds.at("transform.peak");
  const long double typicalScale = std::sqrt(scales / actual.size());
  const Measure peak{"largest error", errors == 0 ? 0 : static_cast<double>(largest / typicalScale),
                     peakSetting.value * measure.threshold, &peakSetting};
  const Measure& worse = measure.error <= measure.threshold ? peak : measure;
  if (worse.error <= worse.threshold) return;

  const long double exact = exactValue(reference.sumAt(furthest));
  const long double ownError = std::abs(actual[furthest] - exact);
  const bool isReferenceOff = std::isfinite(ownError) && !(std::abs(expected[furthest] - exact) <= 4 * ownError);
  worse.failIn(judgement, isReferenceOff ? Status::kReferenceFault : Status::kFail);
  judgement.shown = furthest;
  const long double typical = measure.threshold * typicalScale;
  judgement.isBad.resize(actual.size());
  for (Index i = 0; i < actual.size(); ++i) judgement.isBad[i] = !(std::abs(actual[i] - expected[i]) <= typical);
}

}  // namespace gpuconform
