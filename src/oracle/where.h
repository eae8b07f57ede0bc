#pragma once

#include <string>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/operand.h"
#include "src/oracle/position_set.h"

namespace gpuconform {

/// "128 of 16,384 elements differ, in the last row"
std::string describeWhere(const Operand& output, const Array& values, const PositionSet& isBad);

}  // namespace gpuconform
