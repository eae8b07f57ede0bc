#include "gpuconform/ops/precision.h"

#include <fmt/format.h>

#include <bit>

#include "src/tensor/ulp.h"

namespace gpuconform {

int significantBits(double value) {
  if (value == 0) return 0;
  int exponent = 0;
  const auto significand = static_cast<std::uint64_t>(std::abs(std::frexp(value, &exponent)) * 0x1p53);
  return 53 - std::countr_zero(significand);
}

double lowestBit(double value) {
  constexpr std::uint64_t kFractionBits = (std::uint64_t{1} << 52) - 1;
  const double size = std::abs(value);
  const auto bits = std::bit_cast<std::uint64_t>(size);
  return (bits & kFractionBits) == 0 ? size : size - std::bit_cast<double>(bits & (bits - 1));
}

double ulpOf(Precision precision, double value) { return ulpIn(formatOf(precision), value); }

double flushedToZero(Precision precision, double value) {
  return std::abs(value) < formatOf(precision).smallestNormal ? std::copysign(0.0, value) : value;
}

std::string shortestText(Precision precision, double value) {
  if (isWide(precision)) return withType(precision, [&]<class T>(T) { return fmt::to_string(static_cast<T>(value)); });
  // The few digits that would do for a narrow type hide how far it is from a wider value beside it.
  return shortestText(wideTypeOf(precision), value);
}

}  // namespace gpuconform
