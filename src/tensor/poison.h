#pragma once

#include <cstddef>
#include <cstring>

#include "gpuconform/ops/precision.h"
#include "src/tensor/bits_of.h"

namespace gpuconform {

// Poison is moved and compared as an integer: as a NaN it equals nothing, and may be changed on the way.

template <class T>
inline constexpr auto kPoisonOf = static_cast<BitsOf<T>>(formatOf(kPrecisionOf<T>).poison);

template <class T>
void writePoison(T* place) {
  std::memcpy(place, &kPoisonOf<T>, sizeof(T));
}

template <class T>
bool isPoison(const std::byte* place) {
  BitsOf<T> bits = 0;
  std::memcpy(&bits, place, sizeof(T));
  return bits == kPoisonOf<T>;
}

inline bool isPoison(Precision precision, const std::byte* place) {
  return withAnyType(precision, [&]<class T>(T) { return isPoison<T>(place); });
}

}  // namespace gpuconform
