#pragma once

#include <cstdint>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// How a subject computes, which decides the rule that it is held to. The last three form the transform class.
/// `half` has the bounds of tf32, for code that takes its inputs and its result through half precision.
enum class Arithmetic : std::uint8_t { kIeee, kTf32, kHalf, kFft, kWinograd3, kWinograd5 };
inline Names namesOf(Arithmetic /*tag*/) { return {"ieee", "tf32", "half", "fft", "winograd3", "winograd5"}; }

/// What a subject declares about itself.
struct Traits {
  Arithmetic arithmetic = Arithmetic::kIeee;
  bool repeatable = false;  ///< promises the same bits on every run
  bool atomics = false;     ///< adds with atomics, which flush subnormal floats to zero
};

}  // namespace gpuconform
