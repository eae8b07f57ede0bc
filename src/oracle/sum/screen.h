#pragma once

#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {

/// What one pass over the output of a sum op finds. It clears nearly all elements by estimated scales, and errs only
/// towards suspicion.
struct Screening {
  PositionSet suspects;

  /// Of the cleared elements, the one that comes closest to its threshold.
  Measure worst = {};
  Index worstPosition = 0;
  std::optional<Index> worstSuspect = {};  ///< the one furthest off, for its scale
  double largestAllowance = 0;             ///< the largest distance that an element's threshold allows

  /// Over the elements that have a scale.
  Index measured = 0;
  double meanUnit = 0;
  double rmsInUnits = 0;  ///< of d / (|E| + 2Q), each over SumBounds::unit
  double rmsOverQ = 0;
};

Screening screenSums(const SumReference& reference, const SumBounds& bounds, const Array& actual);

/// The same, without trying SumReference::lineScales() first.
Screening screenByProducts(const SumReference& reference, const SumBounds& bounds, const Array& actual);

/// Makes the reference compute what screenSums() needs for a correct result in the ieee class.
void prepareToScreen(const SumReference& reference);

}  // namespace gpuconform
