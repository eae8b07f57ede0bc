#pragma once

#include "src/diagnosis/evidence.h"

namespace gpuconform {

// The faults of division ops. division_oracle.cpp ranks them.

Explanation divisionFlushes(const Evidence& evidence);
Explanation divisionThroughFloat(const Evidence& evidence);
Explanation divisionInNarrowSteps(const Evidence& evidence);
Explanation wrongRule(const Evidence& evidence);
Explanation signOfZero(const Evidence& evidence);
Explanation divisionByReciprocal(const Evidence& evidence);
Explanation fastMath(const Evidence& evidence);

}  // namespace gpuconform
