#pragma once

#include <cstdint>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/op.h"

namespace gpuconform {

/// The generated values of a_scale or b_scale. Where there is a matrix of them, `depthAxis` runs along the sum.
Array makeScales(const Operand& operand, Family family, int depthAxis, std::uint64_t key);

}  // namespace gpuconform
