#pragma once

#include <array>
#include <cstdint>

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// The part that an operand plays in alpha * sum(left * right) + beta * addend.
enum class Side : std::uint8_t { kLeft, kRight, kAddend };

/// Where an element of a factor stands. A line is the set of elements that one sum can draw on: a row of A, a column
/// of B, a channel of an image.
struct Site {
  Index line;
  Index position;  ///< along the line
  Index slot;      ///< among the line's stored elements
  Index slots;
};

/// Sites of elements that follow each other in storage, member by member, so that loops over them vectorise.
struct Sites {
  static constexpr Index kMost = 256;

  Index count = 0;
  std::array<Index, kMost> line;
  std::array<Index, kMost> position;
  std::array<Index, kMost> slot;
  std::array<Index, kMost> slots;
};

/// The input families of the sum ops, for one operand. A value depends on the key and the site alone.
class SumRecipe {
 public:
  SumRecipe(const Case& anyCase, Side side, std::uint64_t key);

  /// Writes a value for each site.
  template <class T>
  void write(const Sites& sites, T* values) const;

 private:
  [[nodiscard]] double valueAt(const Site& site, std::uint64_t lineBits, std::uint64_t bits) const;
  [[nodiscard]] double continuous(Side side, const Site& site, std::uint64_t lineBits, std::uint64_t bits) const;
  [[nodiscard]] double exactFactor(Side side, const Site& site, std::uint64_t lineBits, std::uint64_t bits) const;
  [[nodiscard]] double unitOf(Side side, std::uint64_t bits) const;
  [[nodiscard]] double filler(Side side, const Site& site, std::uint64_t bits) const;

  Family family_;
  Side side_;
  std::uint64_t key_;
  Format format_;
  bool isSelfProduct_;
  int lineExponent_ = 0;  // each line is scaled by a power of two, up or down by at most this
  int operandBits_;
  int sumBits_;      // what adding the terms up may take of the significand
  int integerBits_;  // what is left for two factors
  Index crossLimit_;
  double factorScale_ = 1;
};

}  // namespace gpuconform
