#include "src/oracle/rows/estimate.h"

#include <algorithm>
#include <cmath>

namespace gpuconform::rows {

long double distanceBeyondRounding(const Format& format, double stored, long double value) {
  if (std::isinf(stored)) {
    const long double edge = format.largest + static_cast<long double>(ulpOf(format.precision, format.largest)) / 2;
    return std::max(edge - (stored > 0 ? value : -value), 0.0L);
  }
  const bool isTowardZero = (value < stored) == (stored > 0);
  const long double step = ulpOf(format.precision, isTowardZero ? std::nextafter(stored, 0.0) : stored);
  return std::max(std::abs(stored - value) - step / 2, 0.0L);
}

double errorInUnits(const Format& format, const Estimate& estimate, double actual) {
  const long double value = estimate.value;
  if (estimate.isFree || (estimate.mayBeZero && actual == 0)) return 0;
  if (std::isnan(actual)) return std::isnan(value) || estimate.mayBeNan ? 0 : NAN;
  if (!std::isfinite(value)) return actual == value ? 0 : NAN;
  if (estimate.hasSignedZero && (actual != 0 || std::signbit(actual) != std::signbit(value))) return HUGE_VAL;
  if (estimate.unit == 0) return actual == roundTo(format.precision, value) ? 0 : HUGE_VAL;
  return static_cast<double>(distanceBeyondRounding(format, actual, value) / estimate.unit);
}

}  // namespace gpuconform::rows
