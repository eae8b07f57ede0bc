#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "src/ops/family_facts.h"
#include "src/oracle/examination.h"
#include "src/support/parallel.h"

// FFT and Winograd do not add up the original products: their error is spread over all elements and follows the size
// of the whole result. So the rule is on norms, and its thresholds are measured, not derived.

namespace gpuconform {
namespace {

std::string keyOf(const Standard& standard) { return fmt::format("transform.{}", nameOf(standard.traits.arithmetic)); }

// After the transform, the images are added up in a plain sum. In units of u, that errs by the root of their number
// on random signs, and by at most half their number where they may be all alike.
double errorOfAddingImages(const Case& anyCase, bool hasRandomSigns) {
  const auto* convolution = partOf<ConvBackwardFilter>(anyCase);
  const auto images = static_cast<double>(convolution != nullptr ? convolution->n : 1);
  return hasRandomSigns || partOf<Op>(anyCase)->data == Family::kInt8 ? std::sqrt(images) : images / 2;
}

struct Norms {
  long double errors = 0;  // squared, as the scales are
  long double scales = 0;
  double largest = 0;  // distance; NaN is larger than all others
  Index furthest = 0;

  void notice(double distance, Index position) {
    if (!std::isnan(largest) && !(distance <= largest)) std::tie(largest, furthest) = std::tie(distance, position);
  }

  void operator+=(const Norms& other) {
    errors += other.errors;
    scales += other.scales;
    notice(other.largest, other.furthest);
  }
};

template <class T>
Norms normsOf(const Reference& reference, const Array& values, bool hasRandomSigns) {
  using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;  // holds any square
  const T* actual = values.storage<T>();
  const T* expected = reference.expected().storage<T>();
  const double* q = reference.scales(Norm::kEuclidean).storage<double>();
  return sumBlocks(values.size(), [&](Index begin, Index end) {
    Norms norms;
    Wide errors = 0;
    Wide scales = 0;
    for (Index i = begin; i < end; ++i) {
      if (!std::isfinite(actual[i]) && sameValue(actual[i], expected[i]) && !values.isPoisoned(i)) continue;
      const double distance = std::abs(static_cast<double>(actual[i]) - expected[i]);
      // Terms of one sign add up to far more than Q, and the error grows with them.
      const Wide scale = hasRandomSigns ? q[i] : std::max<double>(q[i], std::abs(expected[i]));
      errors += static_cast<Wide>(distance) * distance;
      scales += scale * scale;
      norms.notice(distance, i);
    }
    return Norms{errors, scales, norms.largest, norms.furthest};
  });
}

constexpr std::string_view kNotOfOneMagnitude = "FFT and Winograd are judged on finite inputs of one magnitude only";

// NaN if an element is not finite.
double rmsOfElements(const Array& operand) {
  const Array packed(operand.precision(), operand.layout().withoutGaps());
  copyElements(operand, packed);
  for (Index i = 0; i < packed.size(); ++i) {
    if (!std::isfinite(packed[i])) return NAN;
  }
  return sizeOfResult(packed).rms;
}

// A transform mixes all values of a channel, so its error follows the sizes of the factors. On generated inputs Q does
// too. On users' own, the large values of one factor may meet only the small ones of the other.
bool isFailureDueToData(const Reference& reference, long double typicalScale,
                        const std::function<bool(long double scale)>& passesAt) {
  if (!hasSources(reference.anyCase())) return false;
  const Factors factors = reference.factors();
  const auto terms = static_cast<long double>(sumLengthOf(reference.anyCase()));
  const long double product = static_cast<long double>(rmsOfElements(factors.left)) * rmsOfElements(factors.right);
  const Format format = formatOf(reference.precision());
  const bool isInRange = product == 0 || (product * format.roundoff > format.smallestNormal &&
                                          product * terms * terms < format.largest * format.roundoff);
  const long double scale = std::abs(partOf<SumOp>(reference.anyCase())->alpha) * std::sqrt(terms) * product;
  return !isInRange || (scale > 2 * typicalScale && passesAt(scale));
}

}  // namespace

std::optional<std::string> whyNotForTransforms(const Case& anyCase, const Standard& standard) {
  for (const std::string& key : {keyOf(standard), std::string("transform.peak")}) {
    if (!standard.thresholds.contains(key)) return fmt::format("the tolerances have no {}.{}", opNameOf(anyCase), key);
  }
  if (factsOf(partOf<Op>(anyCase)->data).spread == Spread::kOne) return std::nullopt;
  return std::string(kNotOfOneMagnitude);
}

void applyTransformRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  const Array& actual = judgement.values;
  const Array& expected = reference.expected();
  const bool hasRandomSigns = termsOf(reference.anyCase()) == Terms::kRandomSign;
  const auto [errors, scales, largest, furthest] =
      withType(actual.precision(), [&]<class T>(T) { return normsOf<T>(reference, actual, hasRandomSigns); });
  const Threshold& setting = standard.thresholds.at(keyOf(standard));
  const Measure measure{"normwise error", errors == 0 ? 0 : static_cast<double>(std::sqrt(errors / scales)),
                        std::hypot(setting.value, errorOfAddingImages(reference.anyCase(), hasRandomSigns)) *
                            formatOf(reference.precision()).roundoff,
                        &setting};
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
  if (worse.error <= worse.threshold) {
    const long double allowance = std::min(peak.threshold * typicalScale, measure.threshold * std::sqrt(scales));
    judgement.blindSpot = blindSpotOf(reference, actual.size() == 0 ? 0 : static_cast<double>(allowance));
    return;
  }

  const auto passesAt = [&, error = std::sqrt(errors / actual.size()), peakError = largest](long double scale) {
    return error <= measure.threshold * scale && peakError <= peak.threshold * scale;
  };
  if (!actual.isPoisoned(furthest) && isFailureDueToData(reference, typicalScale, passesAt)) {
    judgement.status = Status::kSkipped;
    judgement.reason = kNotOfOneMagnitude;
    return;
  }

  const long double exact = exactValue(reference.sumAt(furthest));
  const long double ownError = std::abs(actual[furthest] - exact);
  const bool isReferenceOff = std::isfinite(ownError) && !(std::abs(expected[furthest] - exact) <= 4 * ownError);
  worse.failIn(judgement, isReferenceOff ? Status::kReferenceFault : Status::kFail);
  judgement.shown = furthest;
  const long double typical = measure.threshold * typicalScale;
  judgement.isBad = PositionSet(actual.size());
  forEachBlock(actual.size(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (!(std::abs(actual[i] - expected[i]) <= typical)) judgement.isBad.insert(i);
    }
  });
}

}  // namespace gpuconform
