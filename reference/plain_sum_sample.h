#pragma once

#include <vector>

#include "gpuconform/ops/layout.h"

namespace gpuconform {

class Reference;

/// Some elements whose terms do not have random signs, with their exact values, and how well plain loops do on them.
struct PlainSumSample {
  static constexpr std::size_t kFewest = 16;

  struct Element {
    Index position;
    long double exact;
    long double scale;  ///< |exact| + Q
  };

  std::vector<Element> elements;

  /// The RMS of error / scale of the worst plain sum in 1, 2, 4, 8 or 32 lanes; at least the unit roundoff.
  double plainError = 0;
};

/// Empty if there are too few such elements.
PlainSumSample samplePlainSums(const Reference& reference);

/// Up to `wanted` different positions below `count`, evenly spread, and not in step with rows or columns.
Indices spreadPositions(Index count, Index wanted);

}  // namespace gpuconform
