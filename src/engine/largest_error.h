#pragma once

#include "src/diagnosis/diagnosis.h"

namespace gpuconform {

/// The largest error in a failed output, in the measure of its judgement. Infinite if a NaN is wrong, or if something
/// other than the size of an error fails it.
double largestErrorOf(const Trial& failure);

}  // namespace gpuconform
