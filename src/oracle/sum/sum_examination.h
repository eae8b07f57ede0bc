#pragma once

#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {

/// Judges one element by the definition of its sum.
Examination examineSum(const SumBounds& bounds, const Sum& sum, double expected, double actual, bool isSumOfSquares);

}  // namespace gpuconform
