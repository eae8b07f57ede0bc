#pragma once

#include <cstdint>
#include <vector>

namespace gpuconform {

using Index = std::int64_t;

/// One number per axis: a shape, strides or coordinates.
using Indices = std::vector<Index>;

}  // namespace gpuconform
