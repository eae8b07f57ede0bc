#pragma once

#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {

/// On constant or smooth data a correct result misses the screen nearly everywhere, and spelling out each sum would
/// take minutes. This computes the whole result in plain orders that err as the subject does, and removes the suspects
/// that the yardstick is then sure to pass.
void clearInBulk(const SumReference& reference, const SumBounds& bounds, const Array& actual, PositionSet& suspects);

}  // namespace gpuconform
