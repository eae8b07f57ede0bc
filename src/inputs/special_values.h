#pragma once

#include <array>
#include <limits>

#include "gpuconform/ops/index.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// The number of special values. A division on `data=special` with the square of this as its count holds every pair of
/// them.
inline constexpr Index kSpecialValues = 32;

inline double specialValue(const Format& format, Index which) {
  using Limits = std::numeric_limits<double>;
  const std::array<double, kSpecialValues / 2> magnitudes = {0,
                                                             1,
                                                             2,
                                                             0.1,
                                                             3.141592653589793,
                                                             13,
                                                             169,
                                                             1e9,
                                                             1e-30,
                                                             1e30,
                                                             1 / format.roundoff,
                                                             format.smallestSubnormal,
                                                             format.smallestNormal,
                                                             format.largest,
                                                             Limits::infinity(),
                                                             Limits::quiet_NaN()};
  return (which % 2 == 0 ? 1 : -1) * magnitudes[which % kSpecialValues / 2];
}

}  // namespace gpuconform
