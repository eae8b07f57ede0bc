#include "src/oracle/sum/accumulation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "src/ops/arithmetic_class.h"

namespace gpuconform {

Accumulation::Accumulation(const Case& anyCase, const Standard& standard)
    : steps_(&formatOf(wideTypeOf(precisionOf(anyCase)))), splits_(standard.traits.splits) {
  const Op& op = *partOf<Op>(anyCase);
  const Format& input = formatOf(op.precision);
  if (!input.isNarrowFloat()) return;
  const auto setting = [&](const char* key) {
    const Threshold& threshold = standard.thresholds.at(key);
    isLoosened_ = isLoosened_ || threshold.isLoosened;
    return threshold.value;
  };
  const ArithmeticClass& itsClass = classOn(op.precision, standard.traits.arithmetic);
  if (itsClass.accumulator == Accumulator::kInputType) {
    steps_ = &input;
    return;
  }
  core_ = tensorCoreOf(op.precision);
  stepping_ = Stepping(anyCase, *core_);
  drift_ = setting("drift");
  driftOnEqualSigns_ = setting("drift_on_equal_signs");
  if (core_->sumBits < steps_->bits) {
    const bool promotes = itsClass.accumulator != Accumulator::kUnpromoted;
    if (!promotes) core_->promotesAfter = TensorCore::kNever;
    ofShortSums_ = setting(promotes ? "short_sum" : "fast_sum");
  }
  if (itsClass.partials == Partials::kOutputType && !isWide(op.outputType())) {
    partials_ = &formatOf(op.outputType());
    ofPartials_ = setting("partials");
  }
}

Format Accumulation::roomForExactSums() const {
  Format room = range();
  if (core_ && core_->promotesAfter == TensorCore::kNever) room.bits = std::min(room.bits, core_->sumBits);
  room.roundoff = std::ldexp(1.0, -room.bits);
  return room;
}

bool Accumulation::hasLessRoomThanItsType() const { return roomForExactSums().bits < formatOf(Precision::kFloat).bits; }

bool Accumulation::fitsTensorCore(const Sum& sum) const {
  if (!core_) return true;
  const long double room = std::ldexp(quantumOf(sum), core_->sumBits);
  if (std::abs(sum.alpha) * sum.subnormals.largestAsIfNormal >= room) return false;
  if (core_->promotesAfter == TensorCore::kNever) return true;
  // The addends may be what the tensor core starts from.
  long double largest = 0;
  for (const Term& term : sum.terms) largest = std::max<long double>(largest, std::abs(term.left * term.right));
  const long double addends = std::abs(sum.beta * sum.addend) + std::abs(sum.bias);
  const long double betweenPromotions = core_->promotesAfter * std::abs(sum.alpha) * largest + addends;
  return std::min(betweenPromotions, magnitudesOf(sum).absolute) <= room;
}

double Accumulation::shortSumError(double n) const {
  return std::min(n, static_cast<double>(core_->promotesAfter)) * std::ldexp(1.0, -core_->sumBits);
}

double Accumulation::onRandomSigns(double n) const {
  if (!core_) return 0;
  const double ofPartials = partials_ != nullptr ? ofPartials_ * (1 + std::sqrt(splits_)) * partials_->roundoff : 0;
  // A cut loses half an ulp on average, which is at most u * S: the built-in drift of eight terms.
  constexpr double kTermsPerCut = 8;
  return drift_ * std::max(n, kTermsPerCut * stepping_.cutsOf(n)) * steps_->roundoff + ofShortSums_ * shortSumError(n) +
         ofPartials;
}

// A cut errs twice as much as a rounding. The threshold doubles all this for Eigen's error, which has no such part.
double Accumulation::inWorstCase(double n) const {
  if (!core_) return 0;
  return shortSumError(n) + (partials_ != nullptr ? (splits_ + 3) / 2 * partials_->roundoff : 0);
}

long double Accumulation::onEqualSigns(double n, long double value, long double absolute) const {
  return core_ && absolute > 0 ? driftOnEqualSigns_ * n * steps_->roundoff * value * (value / absolute) : 0;
}

long double Accumulation::besideSubnormals(double n, const Sum& sum) const {
  if (!core_ || sum.subnormals.count == 0) return 0;
  const long double step = std::ldexp(std::abs(sum.alpha) * sum.subnormals.largestAsIfNormal, -core_->fractionBits);
  return std::min(std::min(n, sum.subnormals.count * static_cast<double>(core_->termsAtOnce + 1)) * step,
                  magnitudesOf(sum).absolute);
}

// Each part is rounded, and those up to the peak and back make twice its size. So is each running total of the parts,
// which is half the peak on average.
long double Accumulation::ofLargePartials(const Sum& sum) const {
  if (partials_ == nullptr) return 0;
  long double peak = 0;
  runPlainOrders(sum, steps_->precision, Lanes::kUsual, [&](const PlainRun& run) {
    peak = std::max(peak, run.peak);
    return false;
  });
  const long double beyondRandom = std::max(peak - 2 * magnitudesOf(sum).euclidean, 0.0L);
  return ofPartials_ * (2 + splits_ / 2) * partials_->roundoff * beyondRandom;
}

bool Accumulation::runOrders(const Sum& sum, const std::function<bool(const PlainRun&)>& isEnough) const {
  if (!isWide(steps_->precision)) return runNarrowOrders(sum, steps_->precision, isEnough);
  if (!core_) return false;
  const auto isEnoughOn = [&](const TensorCore& core) {
    return std::ranges::any_of(std::array{false, true}, [&](bool isBackward) {
      return isEnough({{.isBackward = isBackward}, sumOnTensorCore(sum, core, isBackward), 0, 0});
    });
  };
  if (isEnoughOn(*core_)) return true;
  TensorCore partlyFilled = *core_;
  partlyFilled.termsAtOnce = stepping_.termsInEachStep(std::ssize(sum.terms));
  return partlyFilled.termsAtOnce < core_->termsAtOnce && isEnoughOn(partlyFilled);
}

}  // namespace gpuconform
