#pragma once

#include <cstdint>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/division_op.h"

namespace gpuconform {

/// The number of special values. `data=special` with the square of this as its count holds every pair of them.
inline constexpr Index kSpecialValues = 32;

/// Fills those of `x` and `y` that have no source. A family may derive one from the other.
void generateDivision(const DivisionOp& op, std::uint64_t key, const Array& x, const Array& y);

}  // namespace gpuconform
