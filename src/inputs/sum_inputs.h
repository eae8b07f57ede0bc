#pragma once

#include <cstdint>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"

namespace gpuconform {

std::vector<Array> makeSumInputs(const Case& anyCase, std::uint64_t seed);

}  // namespace gpuconform
