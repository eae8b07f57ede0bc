#include "src/oracle/sum/sum_bounds.h"

#include <algorithm>

#include "src/oracle/sum/narrowing.h"

namespace gpuconform {
namespace {

constexpr double kTf32Truncation = 0x1p-10;  // the most that cutting a value to 11 bits changes it

bool fitsTf32(const SumOp& op) {
  const bool isNarrowAnyway = op.data == Family::kOnes || op.data == Family::kInt8 || op.data == Family::kPowers;
  return isNarrowAnyway || (op.bits != 0 && op.bits <= kTf32Bits && op.data < Family::kSubnormal);
}

bool fitsTf32(const Sum& sum) {
  const auto fits = [](const Term& term) {
    const bool isNarrow = std::max(significantBits(term.left), significantBits(term.right)) <= kTf32Bits;
    return isNarrow || term.left == 0 || term.right == 0;
  };
  return significantBits(sum.alpha) <= 1 && std::ranges::all_of(sum.terms, fits);
}

long double sizeOfTermsWithAFactorBelow(const Sum& sum, double limit) {
  long double size = 0;
  for (const Term& term : sum.terms) {
    if (std::min(std::abs(term.left), std::abs(term.right)) < limit) {
      size += std::abs(static_cast<long double>(sum.alpha) * term.left * term.right);
    }
  }
  return size + (std::abs(sum.addend) < limit ? std::abs(sum.beta * sum.addend) : 0);
}

}  // namespace

long double Leeway::distance(double actual, long double exact) const {
  const long double nearest = std::min(std::abs(actual - exact), std::abs(actual - (exact - flushedPart)));
  return actual == 0 ? std::max(nearest - smallestResult, 0.0L) : nearest;
}

bool fitsHalf(const Case& anyCase) {
  const SumOp& op = *partOf<SumOp>(anyCase);
  const double terms = static_cast<double>(sumLengthOf(anyCase)) * std::abs(op.alpha) + std::abs(op.beta);
  if (op.data == Family::kSigned || op.data == Family::kNonfinite) return true;  // their sums grow as a square root
  if (op.data == Family::kPositive || op.data == Family::kOnes) return terms < kLargestHalf;
  return op.data == Family::kInt8 && terms * 127 * 127 < kLargestHalf;
}

SumBounds::SumBounds(const Case& anyCase, const Standard& standard)
    : precision_(precisionOf(anyCase)),
      format_(formatOf(precision_)),
      traits_(standard.traits),
      class_(ruleOf(traits_.arithmetic)),
      row_(termsOf(anyCase)),
      hasRandomIntegers_(row_ == Terms::kExact && partOf<Op>(anyCase)->data == Family::kInt8),
      largestFactor_(std::max({1.0, std::abs(partOf<SumOp>(anyCase)->alpha), std::abs(partOf<SumOp>(anyCase)->beta)})),
      scaled_(standard.thresholds.at(class_.narrowsInputs ? "tf32.scaled" : "scaled")),
      worstCase_(standard.thresholds.at(class_.narrowsInputs ? "tf32.worst_case" : "worst_case")),
      rms_(standard.thresholds.at(class_.narrowsInputs ? "tf32.rms" : "rms")),
      versusPlainSum_(standard.thresholds.at("versus_plain_sum")) {
  const SumOp& op = *partOf<SumOp>(anyCase);
  const bool keepsExactness = !class_.isHalf && (!class_.narrowsInputs || fitsTf32(op));
  if (row_ == Terms::kExact && !keepsExactness) row_ = Terms::kArbitrary;
  const auto relative = standard.thresholds.find("relative");
  if (relative != standard.thresholds.end() && row_ != Terms::kExact) relative_ = &relative->second;

  // Whoever widens the bounds on their own data means them to hold, whether or not the data happen to be exact.
  const bool isLoosened =
      relative_ != nullptr || scaled_.isLoosened || worstCase_.isLoosened || versusPlainSum_.isLoosened;
  judgesGivenDataExactly_ = row_ == Terms::kArbitrary && hasSources(anyCase) && !class_.isHalf && !isLoosened;
  const bool hasShortFactors = roundTo(precision_, op.alpha) == op.alpha && roundTo(precision_, op.beta) == op.beta;
  if (judgesGivenDataExactly_ && !hasShortFactors) longFactors_ = {op.alpha, op.beta};
}

bool SumBounds::isScaledByLongFactors(Sum sum, double value) const {
  if (!longFactors_) return false;
  std::tie(sum.alpha, sum.beta) = *longFactors_;
  return value == roundTo(precision_, exactValue(sum));
}

Roundings SumBounds::roundingsIn(const Sum& sum, bool isSumOfSquares) const {
  const Roundings roundings = roundingsOf(sum, precision_, hasRandomIntegers_ && !isSumOfSquares);
  if (!judgesGivenDataExactly_) return roundings;
  if (longFactors_) return magnitudesOf(sum).nonzero > 1 ? Roundings::kSeveral : roundings;
  const bool isExactBySigns = roundings == Roundings::kSeveral &&
                              roundingsOf(sum, precision_, true) == Roundings::kNone &&
                              cancelsAsRandomSignsDo(sum, precision_);
  return isExactBySigns ? Roundings::kNone : roundings;
}

bool SumBounds::mustBeExact(const Sum& sum, bool isSumOfSquares) const {
  if (!mayBeExact()) return false;
  const Roundings roundings = roundingsIn(sum, isSumOfSquares);
  if (roundings == Roundings::kSeveral || underflowOfScaledFactors(sum) > 0) return false;
  if (class_.narrowsInputs && row_ != Terms::kExact) return roundings == Roundings::kNone && fitsTf32(sum);
  return roundings == Roundings::kNone || !class_.roundsFreely;
}

double SumBounds::unit(double count) const {
  const double n = count + kExtraRoundings;
  // Tensor cores truncate their sums, so those errors add up and do not average out.
  return class_.narrowsInputs ? kTf32Truncation + n * format_.roundoff : format_.roundoff * std::sqrt(n);
}

Measure SumBounds::limit(Terms row, double count) const {
  const double growth = (count + kExtraRoundings) * format_.roundoff;
  if (row == Terms::kRandomSign) {
    return {"relative error", 0,
            class_.narrowsInputs ? scaled_.value * kTf32Truncation + growth : scaled_.value * unit(count), &scaled_};
  }
  const double worst = class_.narrowsInputs ? kTf32Truncation + std::expm1(2 * growth) : std::expm1(growth);
  return {"relative error", 0, worstCase_.value * worst, &worstCase_};
}

long double SumBounds::underflowOfScaledFactors(const Sum& sum) const {
  if (sum.alpha == std::trunc(sum.alpha)) return 0;
  long double lost = 0;
  for (const Term& term : sum.terms) {
    const double smaller = std::min(std::abs(term.left), std::abs(term.right));
    const double larger = std::max(std::abs(term.left), std::abs(term.right));
    if (smaller != 0 && std::abs(sum.alpha) * smaller < format_.smallestNormal && std::isfinite(larger)) lost += larger;
  }
  return lost * format_.smallestSubnormal;
}

double SumBounds::flushableOfPartialSums(double count) const {
  const bool mayFlush =
      class_.narrowsInputs || traits_.flushesToZero || (traits_.atomics && precision_ == Precision::kFloat);
  return mayFlush ? (count + kExtraRoundings) * format_.smallestNormal * largestFactor_ : 0;
}

long double SumBounds::flushableOfSubnormals(const Sum& sum) const {
  const bool flushesInputs = class_.narrowsInputs || traits_.flushesToZero;
  return flushableOfPartialSums(static_cast<double>(sum.terms.size())) +
         (flushesInputs ? sizeOfTermsWithAFactorBelow(sum, format_.smallestNormal) : 0);
}

long double SumBounds::flushable(const Sum& sum) const {
  return flushableOfSubnormals(sum) +
         (class_.isHalf ? sizeOfTermsWithAFactorBelow(sum, kSmallestNormalHalf) + kSmallestNormalHalf : 0);
}

Leeway SumBounds::leewayOf(const Sum& sum, Yardstick plain) const {
  const auto count = static_cast<double>(sum.terms.size());
  Leeway leeway{plain, slack(count) + underflowOfScaledFactors(sum) + flushableOfSubnormals(sum)};
  if (!class_.narrowsInputs) return leeway;
  // A tensor core truncates once for several terms. That loses about u / 4 of the partial sum for each.
  leeway.yardstick.error = std::max(plain.error, format_.roundoff / 4 * pathLengthOf(sum));
  leeway.fixed += 2 * errorOfNarrowInputs(sum, kTf32Bits, class_.isHalf ? kSmallestNormalHalf : 0);
  if (!class_.isHalf) return leeway;
  // Ordinary data reaches down to the subnormals of half, so a bound on all that they could change would be loose.
  leeway.fixed += kTf32Truncation / 2 * std::abs(exactValue(sum)) + largestFactor_ * kSmallestSubnormalHalf;
  leeway.flushedPart = flushedPartOf(sum, kSmallestNormalHalf);
  leeway.smallestResult = kSmallestNormalHalf;
  return leeway;
}

long double SumBounds::allowance(long double exact, const Magnitudes& magnitudes, const Leeway& leeway) const {
  const double screened = limit(Terms::kRandomSign, static_cast<double>(magnitudes.nonzero)).threshold;
  return leeway.fixed + std::max(screened * (std::abs(exact) + 2 * magnitudes.euclidean),
                                 versusPlainSum_.value * leeway.yardstick.length());
}

double SumBounds::rmsOnAnyData() const {
  constexpr double kBuiltInRmsOverScaled = 1.0 / 8;
  return scaled_.isLoosened ? std::max(rms_.value, kBuiltInRmsOverScaled * scaled_.value) : rms_.value;
}

long double SumBounds::rmsYardstick(const SampledSum& element, const Leeway& leeway) const {
  // A rounding errs by 0.4 u in RMS, and an RMS is held closer than the worst element by as much.
  constexpr double kRmsShare = 0.4;
  // What is allowed anyway counts so that it passes under the built-in threshold.
  constexpr double kBuiltInYardsticks = 8;
  const long double ofRandomSigns = rmsOnAnyData() * unit(static_cast<double>(element.magnitudes.nonzero)) *
                                    (std::abs(element.exact) + 2 * element.magnitudes.euclidean);
  const long double typicalError = std::max(kRmsShare * leeway.yardstick.noise, leeway.yardstick.error);
  return std::max(kRmsShare * typicalError, ofRandomSigns / kBuiltInYardsticks) + leeway.fixed / kBuiltInYardsticks;
}

}  // namespace gpuconform
