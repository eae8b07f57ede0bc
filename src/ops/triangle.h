#pragma once

#include <algorithm>

#include "gpuconform/ops/operand.h"

namespace gpuconform {

/// Cuts the positions from `begin` up to `end` of a matrix without gaps where `fill` starts or stops, and calls
/// `function(begin, end, isFilled)` on each part. Unless it is full, the matrix is square.
template <class Function>
void forEachFillPart(Fill fill, const Layout& layout, Index begin, Index end, Function function) {
  const auto visit = [&](Index first, Index last, bool isInside) {
    if (std::max(first, begin) < std::min(last, end)) function(std::max(first, begin), std::min(last, end), isInside);
  };
  if (fill == Fill::kFull || begin == end) return visit(begin, end, true);
  // A line is what lies together in storage: a column, or a row.
  const Index size = layout.shape[0];
  const bool linesStartInside = (fill == Fill::kUpper) == (layout.strides[0] < layout.strides[1]);
  for (Index line = begin / size; line * size < end; ++line) {
    const Index edge = line * size + line + (linesStartInside ? 1 : 0);
    visit(line * size, edge, linesStartInside);
    visit(edge, (line + 1) * size, !linesStartInside);
  }
}

}  // namespace gpuconform
