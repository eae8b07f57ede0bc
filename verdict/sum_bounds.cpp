#include "gpuconform/verdict/sum_bounds.h"

#include <algorithm>

namespace gpuconform {
namespace {

constexpr int kTf32Bits = 11;
constexpr double kSmallestNormalHalf = 0x1p-14;
constexpr double kLargestHalf = 65504;
constexpr double kTf32Truncation = 0x1p-10;  // the most that cutting a value to 11 bits changes it

bool fitsTf32(const SumOp& op) {
  const bool isNarrowAnyway = op.data == Family::kOnes || op.data == Family::kInt8 || op.data == Family::kPowers;
  return isNarrowAnyway || (op.bits != 0 && op.bits <= kTf32Bits && op.data < Family::kSubnormal);
}

}  // namespace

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
      row_(termsOf(anyCase)),
      hasRandomIntegers_(partOf<Op>(anyCase)->data == Family::kInt8),
      isHalf_(standard.traits.arithmetic == Arithmetic::kHalf),
      isTf32_(isHalf_ || standard.traits.arithmetic == Arithmetic::kTf32),
      mayFlush_(isTf32_ || (standard.traits.atomics && precision_ == Precision::kFloat)),
      scaled_(standard.thresholds.at(isTf32_ ? "tf32.scaled" : "scaled")),
      worstCase_(standard.thresholds.at(isTf32_ ? "tf32.worst_case" : "worst_case")),
      rms_(standard.thresholds.at(isTf32_ ? "tf32.rms" : "rms")) {
  const bool keepsExactness = !isHalf_ && (!isTf32_ || fitsTf32(*partOf<SumOp>(anyCase)));
  if (row_ == Terms::kExact && !keepsExactness) row_ = Terms::kArbitrary;
  const auto relative = standard.thresholds.find("relative");
  if (relative != standard.thresholds.end() && row_ != Terms::kExact) relative_ = &relative->second;
}

double SumBounds::unit(double count) const {
  const double n = count + kExtraRoundings;
  // Tensor cores truncate their sums, so those errors add up and do not average out.
  return isTf32_ ? kTf32Truncation + n * format_.roundoff : format_.roundoff * std::sqrt(n);
}

Measure SumBounds::limit(Terms row, double count) const {
  const double growth = (count + kExtraRoundings) * format_.roundoff;
  if (row == Terms::kRandomSign) {
    return {"relative error", 0, isTf32_ ? scaled_.value * kTf32Truncation + growth : scaled_.value * unit(count),
            &scaled_};
  }
  const double worst = isTf32_ ? kTf32Truncation + std::expm1(2 * growth) : std::expm1(growth);
  return {"relative error", 0, worstCase_.value * worst, &worstCase_};
}

// What flushing to zero may lose: subnormal partial sums, and under TF32 the terms with a subnormal factor.
long double SumBounds::flushable(const Sum& sum) const {
  if (!mayFlush_) return 0;
  long double lost = (static_cast<double>(sum.terms.size()) + kExtraRoundings) * format_.smallestNormal *
                     std::max(1.0, std::abs(sum.alpha));
  if (isHalf_) lost += kSmallestNormalHalf;
  const double smallestInput = isHalf_ ? kSmallestNormalHalf : format_.smallestNormal;
  for (const Term& term : sum.terms) {
    if (isTf32_ && std::min(std::abs(term.left), std::abs(term.right)) < smallestInput) {
      lost += std::abs(static_cast<long double>(sum.alpha) * term.left * term.right);
    }
  }
  return lost;
}

Examination SumBounds::examine(const Sum& sum, double expected, double actual, bool isSumOfSquares) const {
  const long double exact = exactValue(sum);
  const Magnitudes magnitudes = magnitudesOf(sum);
  const auto count = static_cast<double>(magnitudes.nonzero);
  const bool overflows = mayOverflow(sum, format_.largest);
  const bool isExact = row_ == Terms::kExact && isOrderFree(sum, precision_, hasRandomIntegers_ && !isSumOfSquares);
  const Terms row = row_ == Terms::kRandomSign && !isSumOfSquares ? row_ : Terms::kArbitrary;
  const auto isExcused = [&](double value) {
    return (sum.mayBeNan && std::isnan(value)) || (overflows && !std::isfinite(value));
  };

  struct Comparison {
    Measure measure;
    bool passes;
  };
  const auto compare = [&](double value, long double target, const Threshold* relative, long double extra) {
    Measure measure = isExact ? Measure{"relative error"} : limit(row, count);
    long double scale = row == Terms::kRandomSign ? std::abs(target) + 2 * magnitudes.euclidean : magnitudes.absolute;
    if (relative != nullptr) {
      measure = {"relative error", 0, relative->value, relative};
      scale = std::abs(target);
    }
    const long double distance = std::abs(value - target);
    measure.error = static_cast<double>(scale == 0 ? distance : distance / scale);
    const bool isNear =
        std::isfinite(distance) && distance <= measure.threshold * scale + (isExact ? 0 : slack(count)) + extra;
    return Comparison{measure, isNear || sameValue<long double>(value, target) || isExcused(value)};
  };

  // Half an ulp, and a little for the error of the exact value itself.
  const long double rounding = std::isfinite(exact) ? 0.501L * ulpOf(precision_, static_cast<double>(exact)) : 0;
  const bool trustsEigen = !isExcused(expected);
  const auto compareActual = [&](long double extra) {
    return compare(actual, trustsEigen ? expected : exact, relative_, extra + (trustsEigen ? 0 : rounding));
  };
  const Comparison strict = compareActual(0);
  Examination result{Status::kPass, strict.measure, std::ssize(sum.terms) + 1};
  if (strict.passes) return result;
  result.flushed = compareActual(flushable(sum)).passes;
  if (result.flushed) return result;
  const bool isReferenceOff =
      compare(actual, exact, nullptr, rounding).passes && !compare(expected, exact, nullptr, rounding).passes;
  result.status = isReferenceOff ? Status::kReferenceFault : Status::kFail;
  return result;
}

}  // namespace gpuconform
