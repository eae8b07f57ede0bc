#pragma once

#include "gpuconform/deprecated.h"
#include "src/ops/triangle.h"

GPUCONFORM_DEPRECATED_HEADER

namespace gpuconform {

/// On a column-major matrix.
template <class Function>
void forEachFillPart(Fill fill, Index size, Index begin, Index end, Function function) {
  forEachFillPart(fill, Layout{{size, size}, {1, size}}, begin, end, function);
}

}  // namespace gpuconform
