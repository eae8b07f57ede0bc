#pragma once

#include <vector>

#include "gpuconform/ops/index.h"

namespace gpuconform {

/// Where the elements of a dense operand lie in its storage. All figures count elements.
struct Layout {
  Indices shape;
  Indices strides;
  Index offset = 0;  ///< of the first element; the storage itself is aligned

  static Layout rowMajor(const Indices& shape);

  /// Without gaps; `order` lists the axes from the slowest to the fastest.
  static Layout packed(const Indices& shape, const std::vector<int>& order);

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] Index count() const;

  /// From the start of the storage to its last element, gaps included.
  [[nodiscard]] Index span() const;
  /// The same from its first element, to which a subject's pointer leads.
  [[nodiscard]] Index spanFromFirst() const { return count() == 0 ? 0 : span() - offset; }

  [[nodiscard]] bool hasGaps() const { return span() != count(); }

  /// The axes from the slowest to the fastest.
  [[nodiscard]] std::vector<int> order() const;
  [[nodiscard]] Layout withoutGaps() const { return packed(shape, order()); }

  /// The same storage with the last two axes swapped.
  [[nodiscard]] Layout transposed() const;

  [[nodiscard]] Index positionOf(const Indices& coordinates) const;

  /// The inverse of positionOf, for a layout without gaps.
  [[nodiscard]] Indices coordinatesOf(Index position) const;
};

/// Arithmetic on sizes that throws an InputError where it would overflow.
Index checkedProduct(Index left, Index right);
Index checkedSum(Index left, Index right);

}  // namespace gpuconform
