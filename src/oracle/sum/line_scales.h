#pragma once

#include <optional>
#include <vector>

#include "gpuconform/ops/layout.h"

namespace gpuconform {

class SumReference;

/// Q of a matrix product, estimated as a number for its row times a number for its column. That takes a pass over
/// the factors where SumReference::scales() takes a product.
struct LineScales {
  /// For the axis of the result that runs fastest in storage, and for the other.
  std::vector<double> ofFastAxis;
  std::vector<double> ofSlowAxis;
  bool skipsDiagonal = false;

  /// No element's true scale is less than this share of its estimate.
  double floor = 0;

  /// The estimates of `count` elements from `position` on; zero on the diagonal of a self product.
  void write(Index position, Index count, double* scales) const;
};

/// Nothing unless the case is one large product of matrices whose sums are long and have every term. Users' own
/// matrices get them only with a narrow output.
std::optional<LineScales> lineScalesOf(const SumReference& reference);

}  // namespace gpuconform
