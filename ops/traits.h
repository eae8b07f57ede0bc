#pragma once

#include <cstdint>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// How a subject computes, which decides the rule that it is held to. The last three form the transform class.
enum class Arithmetic : std::uint8_t { kIeee, kTf32, kFft, kWinograd3, kWinograd5 };
inline Names namesOf(Arithmetic /*tag*/) { return {"ieee", "tf32", "fft", "winograd3", "winograd5"}; }

/// What a subject declares about itself.
struct Traits {
  Arithmetic arithmetic = Arithmetic::kIeee;
  bool repeatable = false;  ///< promises the same bits on every run
  bool atomics = false;     ///< adds with atomics, which flush subnormal floats to zero
};

}  // namespace gpuconform
