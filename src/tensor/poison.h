#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// The bits of memory that a subject must not rely on. They are a signalling NaN: a value computed from them is NaN,
/// and any arithmetic changes them, so "read and written back" differs from "never written".
inline constexpr std::uint32_t kFloatPoison = 0x7FA5A5A5;
inline constexpr std::uint64_t kDoublePoison = 0x7FF4A5A5A5A5A5A5;

template <class T>
void writePoison(T* place) {
  if constexpr (sizeof(T) == sizeof(kFloatPoison)) {
    std::memcpy(place, &kFloatPoison, sizeof(T));
  } else {
    std::memcpy(place, &kDoublePoison, sizeof(T));
  }
}

inline bool isPoison(Precision precision, const std::byte* place) {
  return precision == Precision::kFloat ? std::memcmp(place, &kFloatPoison, sizeof(kFloatPoison)) == 0
                                        : std::memcmp(place, &kDoublePoison, sizeof(kDoublePoison)) == 0;
}

}  // namespace gpuconform
