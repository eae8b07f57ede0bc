#pragma once

#include <optional>
#include <string>

#include "src/diagnosis/evidence.h"

// Each hypothesis tests one kind of fault against the evidence. It returns the words for the cause if it explains the
// output. diagnosis.cpp lists them.

namespace gpuconform {

using Explanation = std::optional<std::string>;

// hypotheses/memory.cpp
Explanation race(const Evidence& evidence);
Explanation neverWritten(const Evidence& evidence);
Explanation readsOldOutput(const Evidence& evidence);
Explanation readsPadding(const Evidence& evidence);
Explanation zeros(const Evidence& evidence);

// hypotheses/indexing.cpp
Explanation sortedColumnsAssumed(const Evidence& evidence);
Explanation droppedTranspose(const Evidence& evidence);
Explanation flippedFilter(const Evidence& evidence);

// hypotheses/scaling.cpp
Explanation alphaIgnored(const Evidence& evidence);
Explanation alphaAppliedTwice(const Evidence& evidence);
Explanation betaIgnored(const Evidence& evidence);
Explanation betaAppliedTwice(const Evidence& evidence);

// hypotheses/terms.cpp
Explanation lostTerm(const Evidence& evidence);
Explanation doubledTerm(const Evidence& evidence);

// hypotheses/arithmetic.cpp
Explanation flushToZero(const Evidence& evidence);
Explanation inputsRounded(const Evidence& evidence);
Explanation truncation(const Evidence& evidence);
Explanation infinityToNan(const Evidence& evidence);
Explanation outputRounded(const Evidence& evidence);
Explanation narrowAccumulator(const Evidence& evidence);

// hypotheses/division.cpp
Explanation wrongRule(const Evidence& evidence);
Explanation signOfZero(const Evidence& evidence);
Explanation divisionByReciprocal(const Evidence& evidence);
Explanation fastMath(const Evidence& evidence);

}  // namespace gpuconform
