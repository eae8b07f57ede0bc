#pragma once

#include "src/ops/arithmetic_class.h"
#include "src/oracle/sum/accumulation.h"
#include "src/oracle/sum/sum_reference.h"

namespace gpuconform {

/// The roundings of a sum beside those of its terms: alpha, beta and the last addition.
inline constexpr int kExtraRoundings = 3;

/// S = |E| + 2Q: the size of the partial sums on their way to `value`, if the terms have random signs.
template <class Real>
Real errorScale(Real value, Real euclidean) {
  return std::abs(value) + 2 * euclidean;
}

/// The input bits that would explain an RMS of d / Q on uniform data, at most the precision's own.
double bitsKept(Precision precision, double rmsOverQ);

/// The share of a threshold that may be cleared by SumReference::scales(), which are estimates in float.
inline constexpr double kMarginOfEstimates = 0.98;

/// Whether the inputs and the sums of a case lie in the range of `format`.
bool fitsRange(const Case& anyCase, const Format& format);
std::string whyBeyondRange(const ArithmeticClass& itsClass);

/// An element is cleared if d / screenScale() is within the threshold, and d / max(|E|, Q) within the cap.
struct ScreenLimits {
  double threshold;
  double cap;
  double unit;  ///< in which its error enters the RMS
};

/// The bounds on one element of a sum op, for a standard and a case. src/oracle/README.md derives them.
/// `count` is the number of non-zero terms.
class SumBounds {
 public:
  SumBounds(const Case& anyCase, const Standard& standard);

  [[nodiscard]] const Standard& standard() const { return standard_; }

  /// What the terms promise under this class: inputs that it may narrow are not exact.
  [[nodiscard]] Terms terms() const { return terms_; }
  [[nodiscard]] const ArithmeticClass& arithmetic() const { return class_; }
  /// Below this, the format in which the class may hold inputs and results may flush them.
  [[nodiscard]] double smallestStored() const { return class_.storage ? class_.storage->smallestNormal : 0; }
  /// The wide type, of Eigen's result and of the plain orders.
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] const Accumulation& accumulation() const { return accumulation_; }
  [[nodiscard]] const Format& range() const { return accumulation_.range(); }
  /// Near underflow the spacing of the numbers is no longer relative, so no smaller scale counts in an RMS.
  [[nodiscard]] double smallestScaleInRms() const {
    const Format& narrowest = class_.storage ? *class_.storage : range();
    return narrowest.smallestNormal / (2 * narrowest.roundoff);
  }

  /// Whether the output would hold an infinity or NaN for this sum.
  [[nodiscard]] bool overflowsOutput(double sum) const { return !std::isfinite(roundTo(outputType_, sum)); }
  [[nodiscard]] const Traits& traits() const { return standard_.traits; }
  /// Set if the classic relative test takes the place of the other bounds.
  [[nodiscard]] const Threshold* relative() const { return relative_; }
  [[nodiscard]] const Threshold& rms() const { return rms_; }
  [[nodiscard]] const Threshold& versusPlainSum() const { return versusPlainSum_; }

  /// Whether some elements may have only one right value. For given data, and where the class has less room than the
  /// family needs, their own terms decide.
  [[nodiscard]] bool mayBeExact() const { return terms_ == Terms::kExact || judgesByOwnTerms_; }
  [[nodiscard]] bool mustBeExact(const Sum& sum, bool isSumOfSquares) const;
  /// A result from elsewhere may have been scaled by more digits of 0.1 than the precision holds.
  [[nodiscard]] bool isScaledByLongFactors(Sum sum, double value) const;

  /// The expected size of d / (|E| + 2Q) on random signs.
  [[nodiscard]] double unit(double count) const;
  /// The most that d / (|E| + 2Q) may be on random signs, or d / L on anything else.
  [[nodiscard]] Measure limit(Terms terms, double count) const;
  /// For a screen, which knows E, Q and the count of an element, and no more.
  [[nodiscard]] ScreenLimits screenLimits(double count) const;
  [[nodiscard]] double screenScale(double expected, double euclidean) const {
    return errorScale(expected, weightOfTerms_ * euclidean);
  }

  /// What underflow may add to d.
  [[nodiscard]] double slack(double count) const {
    return (count + kExtraRoundings) * largestFactor_ * range().smallestSubnormal;
  }
  /// With what only the terms tell: of factors that are subnormal, or that alpha makes so.
  [[nodiscard]] long double slack(const Sum& sum, double count) const;
  /// What flushing to zero may lose, where the subject may flush: of partial sums, and of the whole of `sum`.
  [[nodiscard]] double flushableOfPartialSums(double count) const;
  [[nodiscard]] long double flushable(const Sum& sum) const;

  /// The plain orders that are tried before a sum fails.
  [[nodiscard]] Lanes mostLanes() const { return mostLanes_; }
  /// For terms of unknown structure. `plain` is the yardstick of the plain orders that were tried.
  [[nodiscard]] Leeway leewayOf(const Sum& sum, Yardstick plain) const;
  /// The largest distance from the exact value that passes, unless the worst case is less.
  [[nodiscard]] long double allowance(long double exact, const Magnitudes& magnitudes, const Leeway& leeway) const;
  /// S, but at least the smallest normal number: terms can be so far below it that a ratio to them overflows.
  [[nodiscard]] long double scaleToReport(long double exact, const Magnitudes& magnitudes) const;
  /// The RMS that passes whatever the yardsticks say, in units. It grows with a loosened `scaled` too.
  [[nodiscard]] double rmsOnAnyData() const;
  /// The unit in which errors enter an RMS.
  [[nodiscard]] long double rmsYardstick(const SampledSum& element, const Leeway& leeway) const;

 private:
  [[nodiscard]] bool truncates() const { return class_.summation == Summation::kTruncated; }
  [[nodiscard]] Roundings roundingsIn(const Sum& sum, bool isSumOfSquares) const;
  [[nodiscard]] long double flushableOfSubnormals(const Sum& sum) const;
  [[nodiscard]] long double underflowOfScaledFactors(const Sum& sum) const;

  Precision precision_;
  Precision outputType_;
  Accumulation accumulation_;
  double roundoff_;
  int roundingsOfScales_;
  bool hasOneRightRounding_;  // for a sum that needs just one
  const Standard& standard_;
  const ArithmeticClass& class_;
  double inputError_;  // the most that narrowing changes a factor
  Terms terms_;
  bool hasRandomIntegers_;
  Lanes mostLanes_;
  bool judgesByOwnTerms_ = false;
  std::optional<std::pair<double, double>> longFactors_;  // alpha and beta of given data, if the precision rounds them
  double largestFactor_;                                  // of 1, alpha and beta
  const Threshold& scaled_;
  const Threshold& worstCase_;
  const Threshold& rms_;
  const Threshold& versusPlainSum_;
  const Threshold* relative_ = nullptr;
  double weightOfTerms_ = 1;  // 0 in the relative test
};

}  // namespace gpuconform
