#include "src/oracle/sum/sum_examination.h"

#include <algorithm>
#include <cmath>

#include "src/oracle/sum/narrowing.h"

namespace gpuconform {
namespace {

class Element {
 public:
  Element(const SumBounds& bounds, const Sum& sum, bool isSumOfSquares)
      : bounds_(bounds),
        sum_(sum),
        exact_(exactValue(sum)),
        magnitudes_(magnitudesOf(sum)),
        slack_(bounds.slack(sum, static_cast<double>(magnitudes_.nonzero))) {
    if (bounds.mustBeExact(sum, isSumOfSquares)) terms_ = Terms::kExact;
    if (bounds.terms() == Terms::kRandomSign && !isSumOfSquares) terms_ = Terms::kRandomSign;
  }

  [[nodiscard]] Examination examine(double expected, double actual) const {
    Examination found = compareByAllBounds(expected, actual);
    // Behind an infinity in a narrow output, there may be a finite sum or one that has overflowed itself.
    if (found.status == Status::kFail && std::isfinite(actual) && bounds_.overflowsOutput(actual)) {
      actual = std::copysign(HUGE_VAL, actual);
      found = compareByAllBounds(expected, actual);
    }
    if (found.status == Status::kPass && overflowsUnusually(expected, actual)) {
      found.whySkipped = "a sum overflows where no plain loop does, though some order of its terms might";
    } else if (found.status == Status::kFail && bounds_.arithmetic().storage && std::isfinite(exact_) &&
               exceeds(sum_, bounds_.arithmetic().storage->largest)) {
      found.whySkipped = whyBeyondRange(bounds_.arithmetic());
    }
    if (!found.whySkipped.empty()) found.status = Status::kSkipped;
    return found;
  }

 private:
  struct Comparison {
    Measure measure;
    double allowance;
    bool passes;
  };

  [[nodiscard]] Examination compareByAllBounds(double expected, double actual) const {
    Examination first = compareWithEigen(expected, actual);
    const bool needsYardstick = terms_ == Terms::kArbitrary && bounds_.relative() == nullptr &&
                                first.status != Status::kFail && std::isfinite(actual) && std::isfinite(exact_);
    if (!needsYardstick) return first;
    const Examination second = compareWithYardstick(expected, actual);
    return second.status == Status::kFail || (first.status == Status::kPass && !first.flushed) ? second : first;
  }

  // By the bound that the element's terms allow. For terms of unknown structure that is the worst case.
  [[nodiscard]] Examination compareWithEigen(double expected, double actual) const {
    // Half an ulp, and a little for the error of the exact value itself.
    const long double rounding =
        std::isfinite(exact_) ? 0.501L * ulpOf(bounds_.precision(), static_cast<double>(exact_)) : 0;
    const bool trustsEigen = !isExcused(expected);
    const auto compareActual = [&](long double extra) {
      return compare(actual, trustsEigen ? expected : exact_, bounds_.relative(), extra + (trustsEigen ? 0 : rounding));
    };

    const Comparison strict = compareActual(0);
    Examination result{Status::kPass, strict.measure, std::ssize(sum_.terms) + 1, false, strict.allowance};
    if (strict.passes) return result;
    if (const Comparison flushing = compareActual(bounds_.flushable(sum_)); flushing.passes) {
      return {Status::kPass, strict.measure, result.cost, true, flushing.allowance};
    }
    const bool isReferenceOff = !compare(expected, exact_, nullptr, rounding).passes;
    if (!isReferenceOff && terms_ == Terms::kExact && isBetterThanPlain(actual)) return result;
    const bool isSubjectOff = !compare(actual, exact_, nullptr, rounding).passes;
    result.status = isReferenceOff && !isSubjectOff ? Status::kReferenceFault : Status::kFail;
    return result;
  }

  [[nodiscard]] Comparison compare(double value, long double target, const Threshold* relative,
                                   long double extra) const {
    const auto count = static_cast<double>(magnitudes_.nonzero);
    const bool isExact = terms_ == Terms::kExact;
    Measure measure = isExact ? Measure{"relative error"} : bounds_.limit(terms_, count);
    long double scale = terms_ == Terms::kRandomSign ? scaleOf(target) : magnitudes_.absolute;
    if (relative != nullptr) {
      measure = {"relative error", 0, relative->value, relative};
      scale = std::abs(target);
    }
    const long double distance = std::abs(value - target);
    const long double allowance = measure.threshold * scale + (isExact ? 0 : slack_) + extra;
    measure.error = static_cast<double>(scale == 0 ? distance : distance / scale);
    const bool isNear = std::isfinite(distance) && distance <= allowance;
    return {measure, isNear ? static_cast<double>(allowance) : 0,
            isNear || sameValue<long double>(value, target) || isExcused(value)};
  }

  [[nodiscard]] Examination compareWithYardstick(double expected, double actual) const {
    constexpr Index kOrdersPerSpelling = 16;
    Leeway leeway{{}, slack_};
    const auto allowance = [&] { return bounds_.allowance(exact_, magnitudes_, leeway); };
    // The screen measures from Eigen's result, and would pass as much if its scales were exact.
    const bool isScreened = std::abs(actual - exact_) <= allowance() || std::abs(actual - expected) <= allowance();
    if (!isScreened) leeway = bounds_.leewayOf(sum_, {});
    const long double distance = leeway.distance(actual, exact_);
    Index orders = 0;
    if (!isScreened && distance > allowance()) {
      const auto clears = [&](const PlainRun& run) {
        ++orders;
        leeway.yardstick.add(run, exact_);
        return distance <= allowance();
      };
      if (!bounds_.accumulation().runOrders(sum_, clears))
        runPlainOrders(sum_, bounds_.precision(), bounds_.mostLanes(), clears);
    }
    const long double scale = magnitudes_.nonzero == 0 ? 1 : bounds_.scaleToReport(exact_, magnitudes_);
    const Measure measure{"relative error", static_cast<double>(distance / scale),
                          static_cast<double>(allowance() / scale), &bounds_.versusPlainSum()};
    return {isScreened || distance <= allowance() ? Status::kPass : Status::kFail, measure,
            (std::ssize(sum_.terms) + 1) * (1 + orders / kOrdersPerSpelling), false, static_cast<double>(allowance())};
  }

  // Summations that are more accurate in general, and differ where a plain one rounds once: long double, and Kahan's.
  [[nodiscard]] bool isBetterThanPlain(double value) const {
    return value == roundTo(bounds_.precision(), exact_) || isKahanSumOfTwo(sum_, bounds_.precision(), value) ||
           bounds_.isScaledByLongFactors(sum_, value);
  }

  [[nodiscard]] bool isExcused(double value) const {
    if (isExcusedByInputs(value)) return true;
    // Ordinary data would leave a narrow range if each sign were added up apart, but no kernel does that.
    return mayOverflowTo(value, sum_, bounds_.range().largest) &&
           (!bounds_.range().isNarrowFloat() || overflowsInParts(value) || overflowsInLanes() ||
            mayStrayBeyond(sum_, bounds_.range().largest));
  }

  [[nodiscard]] bool overflowsInParts(double value) const {
    return hasPartOverflowingTo(value, sum_, bounds_.range().largest);
  }

  [[nodiscard]] bool overflowsInLanes() const {
    return overflowsInAPlainOrder(sum_, bounds_.precision(), bounds_.range());
  }

  [[nodiscard]] bool isExcusedByInputs(double value) const {
    return (sum_.mayBeNan && std::isnan(value)) ||
           (bounds_.traits().mayLoseNan && (!std::isfinite(exact_) || (sum_.isNearNonfinite && std::isnan(value))));
  }

  // Such a result is not sure to be wrong, but nothing shows that it is right.
  [[nodiscard]] bool overflowsUnusually(double expected, double actual) const {
    return !std::isfinite(actual) && std::isfinite(expected) && !isExcusedByInputs(actual) &&
           !(bounds_.range().isNarrowFloat() ? overflowsInParts(actual) : overflowsInLanes());
  }

  [[nodiscard]] long double scaleOf(long double value) const { return errorScale(value, magnitudes_.euclidean); }

  const SumBounds& bounds_;
  const Sum& sum_;
  long double exact_;
  Magnitudes magnitudes_;
  long double slack_;
  Terms terms_ = Terms::kArbitrary;
};

}  // namespace

Examination examineSum(const SumBounds& bounds, const Sum& sum, double expected, double actual, bool isSumOfSquares) {
  return Element(bounds, sum, isSumOfSquares).examine(expected, actual);
}

}  // namespace gpuconform
