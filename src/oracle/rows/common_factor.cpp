#include "src/oracle/rows/common_factor.h"

#include <algorithm>
#include <cmath>

#include "src/tensor/ulp.h"

namespace gpuconform::rows {

std::optional<Index> firstMisfit(const Format& format, std::span<const Estimate> estimates,
                                 std::span<const double> actual, double inCommon, double units) {
  // It takes up four units. A user who allows more means each element.
  const double setAside = inCommon * std::min(units / 4, 1.0);
  double leastFactor = 0;
  double mostFactor = HUGE_VAL;
  for (Index i = 0; i < std::ssize(actual); ++i) {
    const auto right = static_cast<double>(std::abs(estimates[i].value));
    const double stored = std::abs(actual[i]);
    if (!std::isnormal(right) || !std::isnormal(stored)) continue;
    const double slack = units * estimates[i].unit - setAside * right;
    leastFactor = std::max(leastFactor, (stored - ulpIn(format, std::nextafter(stored, 0.0)) / 2 - slack) / right);
    mostFactor = std::min(mostFactor, (stored + ulpIn(format, stored) / 2 + slack) / right);
    if (leastFactor > mostFactor) return i;
  }
  return std::nullopt;
}

}  // namespace gpuconform::rows
