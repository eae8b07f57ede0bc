#pragma once

#include <cstdint>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/division_op.h"

namespace gpuconform {

/// The number of special values. `data=special` with the square of this as its count holds every pair of them.
inline constexpr Index kSpecialValues = 32;

std::vector<Array> makeDivisionInputs(const DivisionOp& op, std::uint64_t seed);

}  // namespace gpuconform
