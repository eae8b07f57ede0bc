#pragma once

#include <cstdint>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// Whether the bias has a value for each row or each column of a GEMM, or for each filter of a convolution.
enum class BiasAxis : std::uint8_t { kNone, kM, kN, kK };
inline Names namesOf(BiasAxis /*tag*/) { return {"none", "m", "n", "k"}; }

/// GELU is the tanh form.
enum class Activation : std::uint8_t { kNone, kRelu, kGelu };
inline Names namesOf(Activation /*tag*/) { return {"none", "relu", "gelu"}; }

}  // namespace gpuconform
