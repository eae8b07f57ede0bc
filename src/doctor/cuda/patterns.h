#pragma once

#include <bit>
#include <cstdint>

#include "src/support/hash.h"

// Memory contents that follow from their position, so that no second copy is needed to check them.

namespace gpuconform::doctor {

/// Whole numbers from 1 to `largest`, a power of two.
struct Factors {
  std::uint64_t key = 0;
  std::uint32_t largest = 1;

  [[nodiscard]] constexpr std::uint32_t operator[](std::uint32_t index) const {
    return 1 + (static_cast<std::uint32_t>(hashOf(key, index)) & (largest - 1));
  }
};

/// The column-major matrix scale · u vᵀ.
struct OuterProduct {
  Factors u;
  Factors v;
  std::uint32_t rows = 1;
  std::uint64_t scale = 1;

  [[nodiscard]] constexpr std::uint64_t operator[](std::uint32_t index) const {
    return scale * u[index % rows] * v[index / rows];
  }
};

struct Pattern {
  enum class Kind : std::uint8_t { kConstant, kRandom, kFloats, kDoubles };

  Kind kind = Kind::kConstant;
  std::uint64_t key = 0;
  std::uint64_t inverted = 0;  ///< a mask
  OuterProduct matrix = {};

  [[nodiscard]] constexpr std::uint64_t word(std::uint32_t index) const {
    if (kind == Kind::kConstant) return inverted;
    if (kind == Kind::kRandom) return hashOf(key, index) ^ inverted;
    if (kind == Kind::kDoubles) return std::bit_cast<std::uint64_t>(static_cast<double>(matrix[index]));
    return floatBits(2 * index) | floatBits(2 * index + 1) << 32;
  }

 private:
  [[nodiscard]] constexpr std::uint64_t floatBits(std::uint32_t index) const {
    return std::bit_cast<std::uint32_t>(static_cast<float>(matrix[index]));
  }
};

struct Mismatch {
  std::uint64_t address;
  std::uint64_t expected;
  std::uint64_t actual;
};

/// What the compare kernel has found. The first mismatches follow it in memory.
struct MismatchCounts {
  unsigned long long words;
  unsigned long long bits;
};

/// The argument of both kernels, `fill` and `compare`.
struct PatternJob {
  std::uint64_t address;
  std::uint32_t words;
  Pattern pattern;
  std::uint64_t logAddress;
  std::uint32_t logCapacity;
};

}  // namespace gpuconform::doctor
