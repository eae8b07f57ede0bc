#pragma once

#include <cstdint>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/division_op.h"

namespace gpuconform {

std::vector<Array> makeDivisionInputs(const DivisionOp& op, std::uint64_t seed);

}  // namespace gpuconform
