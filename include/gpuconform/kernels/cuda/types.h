#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "gpuconform/ops/precision.h"

// Lets subjects and matchers take CUDA's own narrow types.

namespace gpuconform {

template <>
struct SameBits<__half> {
  using Type = Half;
};

template <>
struct SameBits<__nv_bfloat16> {
  using Type = Bfloat16;
};

template <>
struct SameBits<__nv_fp8_e4m3> {
  using Type = E4m3;
};

template <>
struct SameBits<__nv_fp8_e5m2> {
  using Type = E5m2;
};

}  // namespace gpuconform
