#pragma once

#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {

// What SumReference::plainSumSample() says about elements whose terms are of unknown structure.

/// Fails a small loss in all elements, which no single one shows.
void applySampleRule(const SumReference& reference, const SumBounds& bounds, const Array& actual, Judgement& judgement);

/// For a result that is further from Eigen's, in RMS, than random signs allow: whether plain orders also err about as
/// much on the elements that hold its error.
bool isErrorDueToData(const SumReference& reference, const SumBounds& bounds, const Array& actual);

/// The largest error that the yardsticks would pass, given the largest that the screen would. An element whose terms
/// are unlike the others' tends to be the one at `worstPosition`, so that joins the sample.
double widenBySample(const SumReference& reference, const SumBounds& bounds, double screened, Index worstPosition);

/// Whether plain loops lose a result that does not cancel: the sums are too long for their precision.
bool isBeyondPrecision(const SumReference& reference);

}  // namespace gpuconform
