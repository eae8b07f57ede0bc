#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuconform/ops/index.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform::rows {

/// When a wrong value is no proof of a fault, since correct code may overflow on the way.
enum class Excuse : std::uint8_t { kNever, kIfNotFinite, kIfFormulaSaysSo };

/// What is known of one output element.
struct Estimate {
  long double value = 0;
  double unit = 0;  ///< of its error; 0 if only one result is right

  bool isFree = false;     ///< it has no right value, and need only be written
  bool isBounded = false;  ///< though free, it is a number of at most the size `unit`
  bool mayBeNan = false;
  bool mayBeZero = false;
  bool mayBePoison = false;  ///< since its input has those bits, and code may pass a NaN on as it is
  bool hasSignedZero = false;
  bool isPlaceOfNonfinite = false;
  Excuse excuse = Excuse::kNever;

  [[nodiscard]] bool isFreeFor(bool mayLoseNan) const {
    return isFree || (mayLoseNan && (!std::isfinite(value) || isPlaceOfNonfinite));
  }

  [[nodiscard]] Estimate around(long double other) const {
    Estimate moved = *this;
    moved.value = other;
    return moved;
  }
};

using Estimates = std::vector<Estimate>;

/// What the rule needs to know of elements that are just as expected.
struct Overview {
  Index judged = 0;  ///< those that are not free
  double largestUnit = 0;
};

Overview overviewOf(const Estimates& estimates, std::span<const double> expected, bool mayLoseNan);

/// From `value` to the nearest number that `format` rounds to `stored`. So the rounding buys no slack of its own.
long double distanceBeyondRounding(const Format& format, double stored, long double value);

/// That distance in units: 0 if the estimate allows `actual` outright, infinite if it allows only another number, and
/// NaN where a NaN or an infinity is wrong or missing.
double errorInUnits(const Format& format, const Estimate& estimate, double actual);

}  // namespace gpuconform::rows
