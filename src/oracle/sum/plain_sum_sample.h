#pragma once

#include <vector>

#include "reference/plain_order.h"

namespace gpuconform {

class SumReference;

/// An element with its exact value, and how well the usual plain orders do on it.
struct SampledSum {
  Index position;
  long double exact;
  Magnitudes magnitudes;
  Yardstick yardstick;
};
using PlainSumSample = std::vector<SampledSum>;

/// Up to 64 finite elements whose terms are not known to have random signs; fewer where sums are long.
PlainSumSample samplePlainSums(const SumReference& reference);

/// The elements at `positions`, less those that have no terms or are out of range.
PlainSumSample samplePlainSums(const SumReference& reference, const Indices& positions);

/// How many sums of `length` terms can be spelled out in a moment.
Index sampleSizeFor(Index length);

}  // namespace gpuconform
