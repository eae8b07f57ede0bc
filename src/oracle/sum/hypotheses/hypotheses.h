#pragma once

#include "src/diagnosis/evidence.h"

namespace gpuconform {

// The faults of sum ops. sum_oracle.cpp ranks them.

// memory.cpp
Explanation readsOldOutput(const Evidence& evidence);
Explanation readsPadding(const Evidence& evidence);
Explanation neverWrittenNorPadding(const Evidence& evidence);

// indexing.cpp
Explanation sortedColumnsAssumed(const Evidence& evidence);
Explanation droppedTranspose(const Evidence& evidence);
Explanation flippedFilter(const Evidence& evidence);

// scaling.cpp
Explanation alphaIgnored(const Evidence& evidence);
Explanation alphaAppliedTwice(const Evidence& evidence);
Explanation betaIgnored(const Evidence& evidence);
Explanation betaAppliedTwice(const Evidence& evidence);

// terms.cpp
Explanation lostTerm(const Evidence& evidence);
Explanation doubledTerm(const Evidence& evidence);

// inputs.cpp
Explanation flushToZero(const Evidence& evidence);
Explanation inputsRounded(const Evidence& evidence);
Explanation infinityToNan(const Evidence& evidence);

// epilogue.cpp
Explanation wrongScale(const Evidence& evidence);
Explanation wrongBias(const Evidence& evidence);
Explanation wrongGelu(const Evidence& evidence);
Explanation wrongActivation(const Evidence& evidence);

// conversion.cpp
Explanation outputCut(const Evidence& evidence);
Explanation tiesAway(const Evidence& evidence);
Explanation roundedTwice(const Evidence& evidence);
Explanation overflowLost(const Evidence& evidence);

// accumulator.cpp
Explanation intermediateOverflow(const Evidence& evidence);
Explanation accumulatorOfNarrowType(const Evidence& evidence);
Explanation partialsInOutputType(const Evidence& evidence);
Explanation noPromotion(const Evidence& evidence);
Explanation narrowAccumulatorInAnyOrder(const Evidence& evidence);
Explanation partialsInAnyOrder(const Evidence& evidence);
Explanation noPromotionInAnyOrder(const Evidence& evidence);

// rounding.cpp
Explanation truncation(const Evidence& evidence);
Explanation outputRounded(const Evidence& evidence);
Explanation narrowAccumulator(const Evidence& evidence);

}  // namespace gpuconform
