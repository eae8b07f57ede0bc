#pragma once

#include <bit>
#include <cstdint>

#include "gpuconform/ops/layout.h"

// Random bits as numbers. Integer and basic IEEE arithmetic only, so that every machine draws the same.

namespace gpuconform {

/// 2^exponent, in the normal range of double.
inline double powerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// 1 or -1, from a bit that `between` does not use.
inline double signOf(std::uint64_t bits) { return 1.0 - static_cast<double>((bits & 1) * 2); }

/// Uniform in [-1, 1], with a full significand: the bits as a signed integer, rounded to double, times 2^-63.
inline double signedUniform(std::uint64_t bits) {
  // In two exact halves and one rounding, since AVX2 cannot convert 64-bit integers.
  const double high = std::bit_cast<double>(0x4530000080000000 ^ bits >> 32) - (0x1p84 + 0x1p63 + 0x1p52);
  return (high + std::bit_cast<double>(0x4330000000000000 | (bits & 0xFFFFFFFF))) * 0x1p-63;
}

/// Uniform in [low, high].
inline Index between(std::uint64_t bits, Index low, Index high) {
  __extension__ using Wide = unsigned __int128;
  return low + static_cast<Index>(Wide{bits} * static_cast<std::uint64_t>(high - low + 1) >> 64);
}

inline double oddBetween(std::uint64_t bits, Index low, Index high) {
  return static_cast<double>(2 * between(bits, low / 2, (high - 1) / 2) + 1);
}

}  // namespace gpuconform
