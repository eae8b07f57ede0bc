#pragma once

#include "src/oracle/reference.h"

namespace gpuconform {

/// Whether an element has the expected value. Poison is a NaN, but where a NaN is expected it is still no answer.
bool isAsExpected(const Reference& reference, const Array& actual, Index position);

/// The elements that the op computes and that are not.
PositionSet findDifferences(const Reference& reference, const Array& actual);

}  // namespace gpuconform
