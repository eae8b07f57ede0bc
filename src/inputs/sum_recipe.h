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

/// What the families need to know of a case and of one of its operands.
struct RecipeSetting {
  Side side;
  bool isSelfProduct;
  Format format;
  int operandBits;   ///< the most that the significand of a factor may have
  int sumBits;       ///< what adding the terms up may take of the significand
  int productBits;   ///< what is left for two factors
  int lineExponent;  ///< a line may be scaled by a power of two, up or down by at most this
};

/// Generates the values of one operand of a sum op. A value depends on the key and the site alone.
class SumRecipe {
 public:
  SumRecipe(const Case& anyCase, Side side, std::uint64_t key);

  /// Writes a value for each site.
  void write(const Sites& sites, double* values) const;

 private:
  Family family_;
  std::uint64_t key_;
  RecipeSetting setting_;
};

}  // namespace gpuconform
