#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "gpuconform/ops/layout.h"
#include "src/tensor/bits_of.h"

namespace gpuconform {

template <class T>
T finiteMagnitude(T value) {
  return std::abs(value) <= std::numeric_limits<T>::max() ? std::abs(value) : 0;
}

/// Of the finite values.
struct Survey {
  double largest = 0;
  Index nonzero = 0;

  void operator+=(const Survey& other) {
    largest = std::max(largest, other.largest);
    nonzero += other.nonzero;
  }
};

template <class T>
Survey surveyBlock(const T* values, Index count) {
  // Magnitudes are ordered as their bits are, and clang vectorises a maximum of integers only.
  using Bits = BitsOf<T>;
  Bits largest = 0;
  T nonzero = 0;  // exact, within a block
#pragma omp simd reduction(max : largest) reduction(+ : nonzero)
  for (Index i = 0; i < count; ++i) {
    const T magnitude = finiteMagnitude(values[i]);
    const auto bits = std::bit_cast<Bits>(magnitude);
    largest = largest > bits ? largest : bits;
    nonzero += magnitude > 0 ? T{1} : T{0};
  }
  return {std::bit_cast<T>(largest), static_cast<Index>(nonzero)};
}

}  // namespace gpuconform
