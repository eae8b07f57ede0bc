#pragma once

#include "gpuconform/ops/index.h"

namespace gpuconform {

/// Up to `wanted` different positions below `count`, evenly spread, and not in step with rows or columns.
Indices spreadPositions(Index count, Index wanted);

}  // namespace gpuconform
