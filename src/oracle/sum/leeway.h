#pragma once

#include <algorithm>
#include <cmath>

#include "reference/plain_order.h"

namespace gpuconform {

/// How far a sum of unknown structure may be from its exact value: some yardsticks, and a fixed distance.
struct Leeway {
  Yardstick yardstick;
  long double fixed = 0;  ///< for underflow, and for inputs that the class may narrow

  // Where the class may flush: what it then loses of the inputs, and the results that may become zero.
  long double flushedPart = 0;
  double smallestResult = 0;

  /// To the nearest value that the class may aim at.
  [[nodiscard]] long double distance(double actual, long double exact) const {
    const long double nearest = std::min(std::abs(actual - exact), std::abs(actual - (exact - flushedPart)));
    return actual == 0 ? std::max(nearest - smallestResult, 0.0L) : nearest;
  }
};

}  // namespace gpuconform
