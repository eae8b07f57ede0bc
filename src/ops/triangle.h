#pragma once

#include <algorithm>

#include "gpuconform/ops/operand.h"

namespace gpuconform {

/// Cuts the positions from `begin` up to `end` of a column-major square matrix without gaps where `fill` starts or
/// stops, and calls `function(begin, end, isFilled)` on each part.
template <class Function>
void forEachFillPart(Fill fill, Index size, Index begin, Index end, Function function) {
  const auto visit = [&](Index first, Index last, bool isInside) {
    if (std::max(first, begin) < std::min(last, end)) function(std::max(first, begin), std::min(last, end), isInside);
  };
  if (fill == Fill::kFull || begin == end) return visit(begin, end, true);
  const bool isUpper = fill == Fill::kUpper;
  for (Index column = begin / size; column * size < end; ++column) {
    const Index edge = column * size + column + (isUpper ? 1 : 0);
    visit(column * size, edge, isUpper);
    visit(edge, (column + 1) * size, !isUpper);
  }
}

}  // namespace gpuconform
