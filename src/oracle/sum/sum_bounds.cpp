#include "src/oracle/sum/sum_bounds.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/ops/family_facts.h"
#include "src/oracle/sum/narrowing.h"

namespace gpuconform {
namespace {

const Threshold& thresholdOf(const Case& anyCase, const Standard& standard, std::string_view section,
                             const std::string& key) {
  static const Threshold kOfIntegers = {0, "integers are exact"};
  if (formatOf(precisionOf(anyCase)).isInteger()) return kOfIntegers;
  return standard.thresholds.at(section.empty() ? key : fmt::format("{}.{}", section, key));
}

bool factorsFit(const SumOp& op, int bits) {
  const FamilyFacts& family = factsOf(op.data);
  const bool isNarrowAnyway = family.sums.factorBits && *family.sums.factorBits <= bits;
  return isNarrowAnyway || (op.bits != 0 && op.bits <= bits && family.spread != Spread::kTiny);
}

bool factorsFit(const Sum& sum, int bits) {
  const auto fits = [&](const Term& term) {
    const bool isNarrow = std::max(significantBits(term.left), significantBits(term.right)) <= bits;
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

// The unusual orders take minutes on one very long sum. Only periodic data needs them there, and no family has any.
Lanes mostLanesOn(const Case& anyCase) {
  constexpr Index kVeryLong = Index{1} << 20;
  return hasSources(anyCase) || sumLengthOf(anyCase) <= kVeryLong ? Lanes::kAll : Lanes::kUsual;
}

}  // namespace

double bitsKept(Precision precision, double rmsOverQ) {
  // Rounding both factors to t bits gives an RMS of 0.55 * 2^-t.
  return std::clamp<double>(-std::log2(rmsOverQ / 0.55), 0, formatOf(precision).bits);
}

bool fitsRange(const Case& anyCase, const Format& format) {
  const SumOp& op = *partOf<SumOp>(anyCase);
  const double terms = static_cast<double>(sumLengthOf(anyCase)) * std::abs(op.alpha) + std::abs(op.beta);
  const std::optional<double> growth = factsOf(op.data).sums.growth;
  return growth && terms * *growth < format.largest;
}

std::string whyBeyondRange(const ArithmeticClass& itsClass) {
  return fmt::format("the {} class is judged only where inputs and sums stay in the range of {} precision",
                     itsClass.name, itsClass.storage->name);
}

SumBounds::SumBounds(const Case& anyCase, const Standard& standard)
    : precision_(wideTypeOf(precisionOf(anyCase))),
      outputType_(partOf<Op>(anyCase)->outputType()),
      accumulation_(anyCase, standard),
      roundoff_(accumulation_.steps().roundoff),
      roundingsOfScales_(hasScales(anyCase) ? 2 : 0),
      hasOneRightRounding_(isWide(precisionOf(anyCase)) && !hasScales(anyCase) && !hasBias(anyCase)),
      standard_(standard),
      class_(classOn(precisionOf(anyCase), standard.traits.arithmetic)),
      inputError_(class_.inputBits ? std::ldexp(1.0, 1 - *class_.inputBits) : 0),
      terms_(termsOf(anyCase)),
      hasRandomIntegers_(terms_ == Terms::kExact && factsOf(partOf<Op>(anyCase)->data).sums.hasRandomIntegers),
      mostLanes_(mostLanesOn(anyCase)),
      largestFactor_(std::max({1.0, std::abs(partOf<SumOp>(anyCase)->alpha), std::abs(partOf<SumOp>(anyCase)->beta)})),
      scaled_(thresholdOf(anyCase, standard, class_.section, "scaled")),
      worstCase_(thresholdOf(anyCase, standard, class_.section, "worst_case")),
      rms_(thresholdOf(anyCase, standard, class_.section, "rms")),
      versusPlainSum_(thresholdOf(anyCase, standard, {}, "versus_plain_sum")) {
  const SumOp& op = *partOf<SumOp>(anyCase);
  const bool keepsExactness = !class_.storage && (!class_.inputBits || factorsFit(op, *class_.inputBits));
  const bool lacksRoom = terms_ == Terms::kExact && accumulation_.hasLessRoomThanItsType();
  if (terms_ == Terms::kExact && (!keepsExactness || lacksRoom)) terms_ = Terms::kArbitrary;
  const auto relative = standard.thresholds.find("relative");
  if (relative != standard.thresholds.end() && terms_ != Terms::kExact) {
    relative_ = &relative->second;
    weightOfTerms_ = 0;
  }

  // Whoever widens the bounds on their own data means them to hold, whether or not the data happen to be exact.
  const bool isLoosened = relative_ != nullptr || scaled_.isLoosened || worstCase_.isLoosened ||
                          versusPlainSum_.isLoosened || accumulation_.isLoosened();
  judgesByOwnTerms_ =
      terms_ == Terms::kArbitrary && (hasSources(anyCase) || lacksRoom) && !class_.storage && !isLoosened;
  const bool hasShortFactors = roundTo(precision_, op.alpha) == op.alpha && roundTo(precision_, op.beta) == op.beta;
  if (judgesByOwnTerms_ && !hasShortFactors) longFactors_ = {op.alpha, op.beta};
}

bool SumBounds::isScaledByLongFactors(Sum sum, double value) const {
  if (!longFactors_) return false;
  std::tie(sum.alpha, sum.beta) = *longFactors_;
  return value == roundTo(precision_, exactValue(sum));
}

Roundings SumBounds::roundingsIn(const Sum& sum, bool isSumOfSquares) const {
  const Format room = accumulation_.roomForExactSums();
  const Roundings roundings = roundingsOf(sum, room, hasRandomIntegers_ && !isSumOfSquares);
  if (!judgesByOwnTerms_) return roundings;
  if (longFactors_) return magnitudesOf(sum).nonzero > 1 ? Roundings::kSeveral : roundings;
  const bool isExactBySigns = roundings == Roundings::kSeveral && roundingsOf(sum, room, true) == Roundings::kNone &&
                              cancelsAsRandomSignsDo(sum, precision_);
  return isExactBySigns ? Roundings::kNone : roundings;
}

bool SumBounds::mustBeExact(const Sum& sum, bool isSumOfSquares) const {
  if (!mayBeExact()) return false;
  const Roundings roundings = roundingsIn(sum, isSumOfSquares);
  if (roundings == Roundings::kSeveral || underflowOfScaledFactors(sum) > 0) return false;
  if ((roundings != Roundings::kNone && !hasOneRightRounding_) || !accumulation_.fitsTensorCore(sum)) return false;
  if (class_.inputBits && terms_ != Terms::kExact)
    return roundings == Roundings::kNone && factorsFit(sum, *class_.inputBits);
  return roundings == Roundings::kNone || class_.summation != Summation::kEmulated;
}

double SumBounds::unit(double count) const {
  const double n = count + kExtraRoundings;
  // Tensor cores truncate their sums, so those errors add up and do not average out.
  return truncates() ? inputError_ + n * roundoff_ : roundoff_ * std::sqrt(n) + accumulation_.onRandomSigns(n);
}

Measure SumBounds::limit(Terms terms, double count) const {
  const double n = count + kExtraRoundings + roundingsOfScales_;
  const double growth = n * roundoff_;
  if (terms == Terms::kRandomSign) {
    const double ofRounding = scaled_.value * (roundoff_ * std::sqrt(n)) + accumulation_.onRandomSigns(n);
    return {"relative error", 0, truncates() ? scaled_.value * inputError_ + growth : ofRounding, &scaled_};
  }
  const double worst = truncates() ? inputError_ + std::expm1(2 * growth) : std::expm1(growth);
  return {"relative error", 0, worstCase_.value * (worst + accumulation_.inWorstCase(n)), &worstCase_};
}

// On few terms of unknown structure the worst case allows less. It is on L, which is at least max(|E|, Q).
ScreenLimits SumBounds::screenLimits(double count) const {
  if (relative_ != nullptr) return {relative_->value, HUGE_VAL, unit(count)};
  const double cap = terms_ == Terms::kArbitrary ? limit(Terms::kArbitrary, count).threshold : HUGE_VAL;
  return {limit(Terms::kRandomSign, count).threshold, cap, unit(count)};
}

long double SumBounds::slack(const Sum& sum, double count) const {
  return slack(count) + underflowOfScaledFactors(sum) + accumulation_.besideSubnormals(count, sum);
}

// Alpha may multiply one factor first, and the other then magnifies the loss.
long double SumBounds::underflowOfScaledFactors(const Sum& sum) const {
  if (sum.alpha == std::trunc(sum.alpha)) return 0;
  long double lost = 0;
  for (const Term& term : sum.terms) {
    const double smaller = std::min(std::abs(term.left), std::abs(term.right));
    const double larger = std::max(std::abs(term.left), std::abs(term.right));
    if (smaller != 0 && std::abs(sum.alpha) * smaller < accumulation_.steps().smallestNormal && std::isfinite(larger))
      lost += larger;
  }
  return lost * accumulation_.steps().smallestSubnormal;
}

double SumBounds::flushableOfPartialSums(double count) const {
  const bool mayFlush = truncates() || traits().flushesToZero || (traits().atomics && precision_ == Precision::kFloat);
  return mayFlush ? (count + kExtraRoundings) * accumulation_.steps().smallestNormal * largestFactor_ : 0;
}

long double SumBounds::flushableOfSubnormals(const Sum& sum) const {
  const bool flushesInputs = truncates() || traits().flushesToZero;
  const long double ofPartialSums = flushableOfPartialSums(static_cast<double>(sum.terms.size()));
  if (!flushesInputs) return ofPartialSums;
  const auto ofAddend = [&](double value) { return std::abs(value - flushedToZero(outputType_, value)); };
  return ofPartialSums + sizeOfTermsWithAFactorBelow(sum, formatOf(precision_).smallestNormal) +
         std::abs(sum.alpha) * sum.subnormals.size + std::abs(sum.beta) * ofAddend(sum.addend) + ofAddend(sum.bias);
}

long double SumBounds::flushable(const Sum& sum) const {
  return flushableOfSubnormals(sum) +
         (class_.storage ? sizeOfTermsWithAFactorBelow(sum, smallestStored()) + smallestStored() : 0);
}

Leeway SumBounds::leewayOf(const Sum& sum, Yardstick plain) const {
  const auto count = static_cast<double>(sum.terms.size());
  Leeway leeway{plain, slack(sum, count) + flushableOfSubnormals(sum)};
  if (accumulation_.mayCut()) {
    const Magnitudes magnitudes = magnitudesOf(sum);
    leeway.fixed +=
        accumulation_.ofLargePartials(sum) +
        accumulation_.onEqualSigns(static_cast<double>(magnitudes.nonzero), exactValue(sum), magnitudes.absolute);
  }
  if (!truncates()) return leeway;
  // A tensor core truncates once for several terms. That loses about u / 4 of the partial sum for each.
  leeway.yardstick.error = std::max(plain.error, roundoff_ / 4 * pathLengthOf(sum));
  leeway.fixed += 2 * errorOfNarrowInputs(sum, *class_.inputBits, smallestStored());
  if (!class_.storage) return leeway;
  // Ordinary data reaches down to the subnormals of half, so a bound on all that they could change would be loose.
  leeway.fixed +=
      std::ldexp(std::abs(exactValue(sum)), -class_.storage->bits) + largestFactor_ * class_.storage->smallestSubnormal;
  leeway.flushedPart = flushedPartOf(sum, smallestStored());
  leeway.smallestResult = smallestStored();
  return leeway;
}

long double SumBounds::allowance(long double exact, const Magnitudes& magnitudes, const Leeway& leeway) const {
  const double screened = limit(Terms::kRandomSign, static_cast<double>(magnitudes.nonzero)).threshold;
  return leeway.fixed + std::max(screened * errorScale(exact, magnitudes.euclidean),
                                 versusPlainSum_.value * leeway.yardstick.length());
}

long double SumBounds::scaleToReport(long double exact, const Magnitudes& magnitudes) const {
  return std::max<long double>(errorScale(exact, magnitudes.euclidean), range().smallestNormal);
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
                                    errorScale(element.exact, element.magnitudes.euclidean);
  const long double typicalError = std::max(kRmsShare * leeway.yardstick.noise, leeway.yardstick.error);
  return std::max(kRmsShare * typicalError, ofRandomSigns / kBuiltInYardsticks) + leeway.fixed / kBuiltInYardsticks;
}

}  // namespace gpuconform
