#pragma once

#include <cmath>
#include <string>

#include "reference/sum.h"

namespace gpuconform {

enum class Rounding : std::uint8_t { kNearestEven, kNearestAway, kTowardZero };

/// `value` with a significand of `bits`, of which it loses some below `smallestNormal`. It never overflows.
template <class Real>
double narrowed(Real value, int bits, Rounding rounding, double smallestNormal = 0) {
  if (value == 0 || !std::isfinite(value)) return static_cast<double>(value);
  const int shift = bits - 1 - std::ilogb(std::max<Real>(std::abs(value), smallestNormal));
  const Real scaled = std::ldexp(value, shift);
  const Real nearest = rounding == Rounding::kNearestEven ? std::nearbyint(scaled) : std::round(scaled);
  return static_cast<double>(std::ldexp(rounding == Rounding::kTowardZero ? std::trunc(scaled) : nearest, -shift));
}

/// How far the sum moves if its factors are rounded or cut to `bits`, each side in the way that moves it most.
long double errorOfNarrowInputs(const Sum& sum, int bits, double smallestNormal);

/// The part of the sum that is lost if all its inputs below `smallestNormal` count as zero.
long double flushedPartOf(const Sum& sum, double smallestNormal);

/// Whether an input, or the value before or after alpha and beta, is beyond `largest`.
bool exceeds(const Sum& sum, double largest);

/// The sum of the sizes of all partial sums, forward or backward, whichever is larger. Additions that truncate err
/// by a share of that, as their errors do not average out.
long double pathLengthOf(const Sum& sum);

/// `value` after a round trip through half precision.
double throughHalf(double value);

/// What else has a significand of `bits`, as the end of a sentence; empty if nothing has.
std::string likeness(int bits);

}  // namespace gpuconform
