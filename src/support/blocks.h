#pragma once

#include "gpuconform/ops/index.h"

namespace gpuconform {

/// Work is cut into blocks of a fixed size, so that no result depends on the number of threads.
inline constexpr Index kBlockSize = Index{1} << 15;

/// How many parts of `size` it takes to cover `count`.
constexpr Index partsOf(Index count, Index size) { return (count + size - 1) / size; }

}  // namespace gpuconform
