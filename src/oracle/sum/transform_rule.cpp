#include "src/oracle/sum/transform_rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "src/ops/family_facts.h"
#include "src/oracle/sum/sum_bounds.h"
#include "src/support/parallel.h"

// FFT and Winograd do not add up the original products: their error is spread over all elements and follows the size
// of the whole result. So the rule is on norms, and its thresholds are measured, not derived.

namespace gpuconform {
namespace {

std::string keyOf(const Standard& standard) { return fmt::format("transform.{}", nameOf(standard.traits.arithmetic)); }

Index planesInSumOf(const Case& anyCase) {
  if (const auto* op = partOf<ConvForward>(anyCase)) return op->c / op->groups;
  if (const auto* op = partOf<ConvBackwardData>(anyCase)) return op->k / op->groups;
  const auto* op = partOf<ConvBackwardFilter>(anyCase);
  return op != nullptr ? op->n : 1;
}

// After the transform, the planes are added up in a plain sum. In units of u, that errs by the root of their number
// on random signs, and by at most half their number where they may be all alike.
double errorOfAddingPlanes(const Case& anyCase, bool hasRandomSigns) {
  const auto planes = static_cast<double>(planesInSumOf(anyCase));
  return hasRandomSigns || factsOf(partOf<Op>(anyCase)->data).sums.hasRandomIntegers ? std::sqrt(planes) : planes / 2;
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
Norms normsOf(const SumReference& reference, const Array& values, bool hasRandomSigns) {
  using Wide = std::conditional_t<(sizeof(T) < sizeof(double)), double, long double>;  // holds any square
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
bool isFailureDueToData(const SumReference& reference, long double typicalScale,
                        const std::function<bool(long double scale)>& passesAt) {
  if (!hasSources(reference.anyCase())) return false;
  const Factors& factors = reference.factors();
  const auto terms = static_cast<long double>(sumLengthOf(reference.anyCase()));
  const long double product = static_cast<long double>(rmsOfElements(factors.left)) * rmsOfElements(factors.right);
  const Format format = formatOf(reference.precision());
  const bool isInRange = product == 0 || (product * format.roundoff > format.smallestNormal &&
                                          product * terms * terms < format.largest * format.roundoff);
  const long double scale = std::abs(reference.op().alpha) * std::sqrt(terms) * product;
  return !isInRange || (scale > 2 * typicalScale && passesAt(scale));
}

// No element has a bound of its own, so the screen suspects none, and all is decided at the end.
class TransformRule final : public PassRule {
 public:
  TransformRule(const SumReference& reference, const Standard& standard, const Array& actual)
      : reference_(reference), standard_(standard), actual_(actual) {}

  Suspects screen(Judgement& judgement) override {
    const Precision precision = reference_.precision();
    const bool hasRandomSigns = termsOf(reference_.anyCase()) == Terms::kRandomSign;
    norms_ = withType(precision, [&]<class T>(T) { return normsOf<T>(reference_, actual_, hasRandomSigns); });
    const bool isEqual = norms_.errors == 0;
    const Threshold& setting = standard_.thresholds.at(keyOf(standard_));
    const double roundings = std::hypot(setting.value, errorOfAddingPlanes(reference_.anyCase(), hasRandomSigns));
    normwise_ = {"normwise error", isEqual ? 0 : static_cast<double>(std::sqrt(norms_.errors / norms_.scales)),
                 roundings * formatOf(precision).roundoff, &setting};
    // A norm over many elements would hide one that is plainly wrong.
    const Threshold& peakSetting = standard_.thresholds.at("transform.peak");
    peak_ = {"largest error", isEqual ? 0 : static_cast<double>(norms_.largest / typicalScale()),
             peakSetting.value * normwise_.threshold, &peakSetting};

    normwise_.recordIn(judgement);
    if (hasRandomSigns && std::isfinite(normwise_.error)) judgement.bits = bitsKept(precision, normwise_.error);
    return {PositionSet(actual_.size())};
  }

  [[nodiscard]] Examination examine(Index position) const override {
    const long double exact = exactValue(reference_.sumAt(position));
    const long double ownError = std::abs(actual_[position] - exact);
    const bool isReferenceOff =
        std::isfinite(ownError) && !(std::abs(reference_.expected()[position] - exact) <= 4 * ownError);
    return {isReferenceOff ? Status::kReferenceFault : Status::kFail, worse()};
  }

  void conclude(double /*examinedAllowance*/, Judgement& judgement) const override {
    if (worse().error <= worse().threshold) {
      const long double allowance =
          std::min(peak_.threshold * typicalScale(), normwise_.threshold * std::sqrt(norms_.scales));
      judgement.blindSpot = blindSpotOf(reference_, actual_.size() == 0 ? 0 : static_cast<double>(allowance));
      return;
    }
    const auto passesAt = [&](long double scale) {
      return std::sqrt(norms_.errors / actual_.size()) <= normwise_.threshold * scale &&
             norms_.largest <= peak_.threshold * scale;
    };
    if (!actual_.isPoisoned(norms_.furthest) && isFailureDueToData(reference_, typicalScale(), passesAt)) {
      judgement.status = Status::kSkipped;
      judgement.reason = kNotOfOneMagnitude;
      return;
    }
    worse().failIn(judgement, examine(norms_.furthest).status);
    judgement.shown = norms_.furthest;
    judgement.isBad = furtherThan(normwise_.threshold * typicalScale());
  }

 private:
  [[nodiscard]] long double typicalScale() const { return std::sqrt(norms_.scales / actual_.size()); }
  [[nodiscard]] const Measure& worse() const { return normwise_.error <= normwise_.threshold ? peak_ : normwise_; }

  [[nodiscard]] PositionSet furtherThan(long double distance) const {
    PositionSet positions(actual_.size());
    forEachBlock(actual_.size(), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        if (!(std::abs(actual_[i] - reference_.expected()[i]) <= distance)) positions.insert(i);
      }
    });
    return positions;
  }

  const SumReference& reference_;
  const Standard& standard_;
  const Array& actual_;
  Norms norms_;
  Measure normwise_;
  Measure peak_;
};

}  // namespace

std::optional<std::string> whyNotForTransforms(const Case& anyCase, const Standard& standard) {
  for (const std::string& key : {keyOf(standard), std::string("transform.peak")}) {
    if (!standard.thresholds.contains(key)) return fmt::format("the tolerances have no {}.{}", opNameOf(anyCase), key);
  }
  if (factsOf(partOf<Op>(anyCase)->data).spread == Spread::kOne) return std::nullopt;
  return std::string(kNotOfOneMagnitude);
}

std::unique_ptr<PassRule> makeTransformRule(const SumReference& reference, const Standard& standard,
                                            const Array& actual) {
  return std::make_unique<TransformRule>(reference, standard, actual);
}

}  // namespace gpuconform
