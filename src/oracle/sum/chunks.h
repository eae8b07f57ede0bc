#pragma once

#include <algorithm>

#include "src/ops/triangle.h"
#include "src/oracle/reference.h"

namespace gpuconform {

/// Vector loops take this many elements at a time, and single elements are looked at only where those find something.
inline constexpr Index kChunk = 256;

/// Calls `function(first, count)` on the chunks of a block of the output that the op computes.
template <class Function>
void forEachChunk(const Reference& reference, Index begin, Index end, Function function) {
  const auto onPart = [&](Index first, Index last, bool isFilled) {
    for (; isFilled && first < last; first += kChunk) function(first, std::min(kChunk, last - first));
  };
  forEachFillPart(reference.output().fill.value_or(Fill::kFull), reference.expected().layout(), begin, end, onPart);
}

}  // namespace gpuconform
