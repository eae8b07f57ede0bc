#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

// What the kernels share. They use nothing of gpuconform, so that thousands of their mutants compile in a minute.
// Each step of a kernel is a virtual function, and a mutant is a class that overrides one. Only those bodies mutate.

namespace gpuconform::mutation {

using Index = std::int64_t;
using Bfloat16 = std::uint16_t;

/// Gives that many floats for the rest of a call, all NaN.
using Scratch = std::function<float*(Index)>;

template <class Call>
struct Kernel {
  virtual ~Kernel() = default;
  virtual void run(const Call& p) = 0;
};

/// The distances between the rows of a matrix, and between its columns.
struct Strides {
  Index row, column;
};

inline Index min(Index one, Index other) { return one < other ? one : other; }
inline Index max(Index one, Index other) { return one > other ? one : other; }

inline float widen(Bfloat16 value) {
  const std::uint32_t bits = std::uint32_t{value} << 16;
  float wide = 0;
  std::memcpy(&wide, &bits, sizeof(wide));
  return wide;
}

inline std::uint32_t bitsOf(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

inline Bfloat16 toBfloat16(float value) {
  const std::uint32_t bits = bitsOf(value);
  return std::isnan(value) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

}  // namespace gpuconform::mutation
