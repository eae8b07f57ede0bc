#pragma once

#include "gpuconform/deprecated.h"
#include "src/tensor/poison.h"

GPUCONFORM_DEPRECATED_HEADER

namespace gpuconform {

inline constexpr std::uint32_t kFloatPoison = kPoisonOf<float>;
inline constexpr std::uint64_t kDoublePoison = kPoisonOf<double>;

}  // namespace gpuconform
