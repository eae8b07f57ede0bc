#pragma once

#include "src/diagnosis/diagnosis.h"

namespace gpuconform {

/// The largest error in a failed output, in the measure of its judgement. Infinite if a NaN is wrong, or if something
/// other than the size of an error fails it.
double largestErrorOf(const Trial& failure);

/// Whether a subject of another class would not be failed for these values. Not if something without a name, other
/// than its values, fails it.
bool staysWithin(Arithmetic other, const Trial& failure, Standard standard);

}  // namespace gpuconform
