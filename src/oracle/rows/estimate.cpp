#include "src/oracle/rows/estimate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/tensor/ulp.h"

namespace gpuconform::rows {

Overview overviewOf(const Estimates& estimates, std::span<const double> expected, bool mayLoseNan) {
  Overview overview;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const Estimate& estimate = estimates[i];
    if (!estimate.isFreeFor(mayLoseNan)) ++overview.judged;
    if (estimate.unit > overview.largestUnit && !estimate.isBounded && std::isfinite(expected[i]) &&
        std::isfinite(estimate.unit))
      overview.largestUnit = estimate.unit;
  }
  return overview;
}

long double distanceBeyondRounding(const Format& format, double stored, long double value) {
  if (std::isinf(stored)) {
    const long double edge = format.largest + static_cast<long double>(ulpIn(format, format.largest)) / 2;
    return std::max(edge - (stored > 0 ? value : -value), 0.0L);
  }
  // Below a power of two, the steps are half as long.
  const bool isTowardZero = stored != 0 && (value < stored) == (stored > 0);
  const auto beside = std::bit_cast<double>(std::bit_cast<std::uint64_t>(stored) - (isTowardZero ? 1 : 0));
  const long double step = ulpIn(format, beside);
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
