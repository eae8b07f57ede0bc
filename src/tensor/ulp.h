#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// ulpOf(), for loops over every element.
inline double ulpIn(const Format& format, double value) {
  if (format.isInteger()) return 1;
  constexpr std::uint64_t kExponentBits = 0x7FF0000000000000;
  const auto bits = std::bit_cast<std::uint64_t>(std::max(std::abs(value), format.smallestNormal));
  return std::bit_cast<double>(bits & kExponentBits) * (2 * format.roundoff);
}

}  // namespace gpuconform
