#pragma once

#include <cstdint>
#include <cstring>

#include "gpuconform/ops/host_device.h"

namespace gpuconform {

/// A floating-point number of fewer bits than float, for storage only: arithmetic on it is that of float.
/// Without infinities, the largest exponent holds numbers too, and only its last fraction is NaN.
template <class Bits, int kExponentBits, bool kWithInfinity>
struct Minifloat {
  static constexpr bool kHasInfinity = kWithInfinity;
  static constexpr int kFractionBits = 8 * static_cast<int>(sizeof(Bits)) - 1 - kExponentBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;

  Bits bits;

  Minifloat() = default;

  /// Rounds to nearest, and ties to even. What overflows becomes infinite, or NaN if the type has no infinity.
  GPUCONFORM_HOST_DEVICE explicit Minifloat(double value) {
    constexpr std::int64_t kImplicitBit = std::int64_t{1} << 52;
    const auto raw = bitCast<std::int64_t>(value);
    const std::int64_t magnitude = raw & INT64_MAX;
    const std::int64_t aboveSubnormals = (magnitude >> 52) - 1023 - (1 - kBias);
    const std::int64_t lost = 52 - kFractionBits - (aboveSubnormals < 0 ? aboveSubnormals : 0);
    const std::int64_t shift = lost < 62 ? lost : 62;
    const std::int64_t significand = (magnitude & (kImplicitBit - 1)) | kImplicitBit;
    // GCC vectorises no shift of a constant.
    const std::int64_t halves = significand >> (shift - 1);
    const std::int64_t isPastHalves = halves << (shift - 1) != significand ? 1 : 0;
    const std::int64_t rounded = (halves + ((halves >> 1 | isPastHalves) & 1)) >> 1;
    // The implicit bit, and a carry out of the fraction, each add one to the exponent.
    const std::int64_t code = ((aboveSubnormals > 0 ? aboveSubnormals : 0) << kFractionBits) + rounded;
    const bool isNan = magnitude > 2047 * kImplicitBit;
    bits = static_cast<Bits>((raw < 0 ? kSign : 0) | (isNan ? kNan : (code < kOverflow ? code : kOverflow)));
  }

  GPUCONFORM_HOST_DEVICE operator float() const {  // NOLINT(*-explicit-constructor): it is exact
    constexpr std::uint32_t kFloatInfinity = 0x7F800000;
    constexpr std::uint32_t kFloatNan = 0x7FC00000;
    const std::uint32_t code = bits & (kSign - 1);
    std::uint32_t magnitude = (code << (23 - kFractionBits)) + ((127U - kBias) << 23);
    if constexpr (kBias < 127) {
      const auto smallest = bitCast<float>((128U - kBias - kFractionBits) << 23);
      magnitude = code >> kFractionBits == 0 ? bitCast<std::uint32_t>(static_cast<float>(code) * smallest) : magnitude;
    }
    const std::uint32_t special = kHasInfinity && code == kOverflow ? kFloatInfinity : kFloatNan;
    return bitCast<float>((bits != code ? 1U << 31 : 0) | (code < kOverflow ? magnitude : special));
  }

 private:
  static constexpr std::int32_t kSign = 1 << (kExponentBits + kFractionBits);
  static constexpr std::int32_t kOverflow = kSign - (kHasInfinity ? 1 << kFractionBits : 1);
  static constexpr std::int32_t kNan = kOverflow | 1 << (kFractionBits - 1);

  // Device code cannot call std::bit_cast.
  template <class To, class From>
  GPUCONFORM_HOST_DEVICE static To bitCast(From from) {
    To to;
    memcpy(&to, &from, sizeof(To));
    return to;
  }
};

using Half = Minifloat<std::uint16_t, 5, true>;
using Bfloat16 = Minifloat<std::uint16_t, 8, true>;
using E4m3 = Minifloat<std::uint8_t, 4, false>;
using E5m2 = Minifloat<std::uint8_t, 5, true>;

}  // namespace gpuconform
