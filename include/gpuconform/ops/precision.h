#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "gpuconform/ops/names.h"

namespace gpuconform {

enum class Precision : std::uint8_t { kFloat, kDouble };
inline Names namesOf(Precision /*tag*/) { return {"float", "double"}; }
inline constexpr Precision kPrecisions[] = {Precision::kFloat, Precision::kDouble};  // NOLINT(*-c-arrays)

template <class T>
inline constexpr Precision kPrecisionOf = std::is_same_v<T, float> ? Precision::kFloat : Precision::kDouble;

/// Calls `function` with a zero of the C++ type of `precision`.
template <class Function>
decltype(auto) withType(Precision precision, Function function) {
  return precision == Precision::kFloat ? function(float{}) : function(double{});
}

/// The properties of a floating-point format.
struct Format {
  int bytes;
  int bits;  ///< p, the significand's length
  int maxExponent;
  double roundoff;  ///< u = 2^-p
  double smallestSubnormal;
  double smallestNormal;
  double largest;
};

inline Format formatOf(Precision precision) {
  return withType(precision, []<class T>(T) {
    using Limits = std::numeric_limits<T>;
    return Format{sizeof(T),     Limits::digits, Limits::max_exponent, Limits::epsilon() / 2, Limits::denorm_min(),
                  Limits::min(), Limits::max()};
  });
}

template <class Real>
double roundTo(Precision precision, Real value) {
  return withType(precision, [&]<class T>(T) -> double { return static_cast<T>(value); });
}

/// The length of the significand of a finite value, without its trailing zeros; 0 for zero.
int significantBits(double value);

/// The value of the lowest set bit of a finite, non-zero value.
double lowestBit(double value);

/// The distance from `value` to the next number of larger magnitude.
double ulpOf(Precision precision, double value);

/// Equal, or both NaN.
template <class Real>
bool sameValue(Real left, Real right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

}  // namespace gpuconform
