#include "src/oracle/sum/unrounding.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "src/oracle/sum/accumulation.h"

namespace gpuconform {

Unrounding::Unrounding(const Case& anyCase, const Standard& standard)
    : output_(formatOf(partOf<Op>(anyCase)->outputType())),
      wide_(formatOf(wideTypeOf(output_.precision))),
      activation_(activationOf(anyCase)),
      mayFlush_(standard.traits.flushesToZero),
      overflowsOnTheWay_(Accumulation(anyCase, standard).range().maxExponent <= output_.maxExponent) {
  if (activation_ != Activation::kGelu) return;
  // A class that rounds its intermediate results may round those of the formula too.
  const Format& steps = Accumulation(anyCase, standard).range();
  errorOfGelu_ =
      standard.thresholds.at("gelu").value * wide_.roundoff + (steps.isNarrowFloat() ? 2 * steps.roundoff : 0);
}

double Unrounding::errorOfActivation(double sum) const {
  return activation_ == Activation::kGelu ? errorOfGelu_ * std::abs(sum) + 2 * wide_.smallestSubnormal : 0;
}

std::optional<double> Unrounding::sumBehind(double stored, double expected) const {
  if (output_.isInteger()) return integerBehind(stored, expected);
  // max(NaN, 0) may be either, and so may GELU's product of -infinity and 0.
  if (activation_ == Activation::kRelu && std::isnan(expected) && stored == 0) return expected;
  if (activation_ == Activation::kGelu && expected == -HUGE_VAL && std::isnan(stored)) return expected;
  const double right = activated(activation_, expected);
  const bool isOverflow = std::isnan(stored) && !output_.hasInfinity && std::abs(right) > output_.largest / 2;
  if (std::isnan(expected) || (std::isnan(stored) && !isOverflow)) return stored;

  Interval target = roundingTo(isOverflow ? std::copysign(HUGE_VAL, right) : stored);
  // The rule of the sums knows when a step may overflow, and keeps such elements out of its means.
  if (std::isinf(stored) && overflowsOnTheWay_ && !target.meets({right, right}))
    return activation_ == Activation::kNone || stored > 0 ? std::optional(stored) : std::nullopt;
  if (activation_ == Activation::kNone) return std::clamp(expected, target.low, target.high);
  if (std::isinf(expected)) return target.meets({right, right}) ? expected : stored;
  target = {target.low - errorOfActivation(expected), target.high + errorOfActivation(expected)};
  if (!target.meets(imageOf(activation_, {-HUGE_VAL, HUGE_VAL}))) return std::nullopt;
  return std::isinf(target.low) ? stored : nearestSumInto(target, expected);
}

double Unrounding::nextWide(double value, double toward) const {
  return withType(wide_.precision,
                  [&]<class T>(T) -> double { return std::nextafter(static_cast<T>(value), static_cast<T>(toward)); });
}

Interval Unrounding::roundingTo(double stored) const {
  if (mayFlush_ && stored == 0) return {-output_.smallestNormal, output_.smallestNormal};
  if (isWide(output_.precision)) return {stored, stored};
  const double size = std::abs(stored);
  // A tie belongs to one of its two neighbours.
  const auto endBeside = [&](double from, double direction) {
    const double step = ulpOf(output_.precision, direction < 0 ? std::nextafter(from, 0.0) : from);
    const double tie = from + direction * step / 2;
    return roundTo(output_.precision, tie) == from ? tie : nextWide(tie, from);
  };
  // FP8 may saturate in place of overflowing.
  const bool isOpen = std::isinf(size) || (size == output_.largest && output_.bytes == 1);
  const Interval sizes = {std::isinf(size) ? nextWide(endBeside(output_.largest, 1), HUGE_VAL) : endBeside(size, -1),
                          isOpen ? HUGE_VAL : endBeside(size, 1)};
  return std::signbit(stored) ? Interval{-sizes.high, -sizes.low} : sizes;
}

// GELU is not monotonic, so this widens an interval around `expected` until its image reaches the target.
double Unrounding::nearestSumInto(Interval target, double expected) const {
  constexpr int kHalvings = 8;
  const auto reaches = [&](double from, double to) { return imageOf(activation_, {from, to}).meets(target); };
  if (reaches(expected, expected)) return expected;
  const double right = activated(activation_, expected);
  double tooShort = std::abs(std::clamp(right, target.low, target.high) - right) / 2;  // no slope is above 2
  double enough = std::max(2 * tooShort, wide_.smallestSubnormal);
  while (!reaches(expected - enough, expected + enough)) {
    tooShort = enough;
    enough *= 2;
  }
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (tooShort + enough) / 2;
    (reaches(expected - middle, expected + middle) ? enough : tooShort) = middle;
  }
  const double direction = reaches(expected, expected + enough) ? 1 : -1;
  const double sum = roundTo(wide_.precision, expected + direction * tooShort);
  return sum != expected ? sum : nextWide(expected, direction * HUGE_VAL);
}

// Beyond the range of int32, a sum may wrap around or saturate.
std::optional<double> Unrounding::integerBehind(double stored, double expected) const {
  const auto wrapped = static_cast<std::int32_t>(static_cast<std::int64_t>(std::fmod(expected, 0x1p32)));
  for (const double sum : {roundTo(output_.precision, expected), static_cast<double>(wrapped)}) {
    if (stored == activated(activation_, sum)) return expected;
  }
  return stored == activated(activation_, stored) ? std::optional(stored) : std::nullopt;
}

}  // namespace gpuconform
