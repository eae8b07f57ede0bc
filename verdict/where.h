#pragma once

#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/operand.h"

namespace gpuconform {

/// "128 of 16,384 elements differ, in the last row"
std::string describeWhere(const Operand& output, const Array& values, const std::vector<bool>& isBad);

}  // namespace gpuconform
