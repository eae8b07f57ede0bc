#pragma once

#include <cstdint>

#include "gpuconform/ops/case.h"
#include "src/inputs/sites.h"

namespace gpuconform {

/// The part that an operand plays in alpha * sum(left * right) + beta * addend.
enum class Side : std::uint8_t { kLeft, kRight, kAddend };

inline constexpr int kShortSumBits = 7;
inline constexpr int kFp8SumBits = 14;

/// What the families need to know of a case and of one of its operands.
struct RecipeSetting {
  Side side;
  bool isSelfProduct;
  Format input;  ///< of the factor with the smaller range
  Format output;
  int operandBits;   ///< the most that the significand of a factor may have
  int room;          ///< the bits of an exact sum
  int shortRoom;     ///< those of any 2^kShortSumBits of its terms, which an FP8 tensor core adds up by itself
  int productBits;   ///< what adding the terms up leaves for two factors
  int lineExponent;  ///< a line may be scaled by a power of two, up or down by at most this
  // Powers of two that keep inputs and results in their ranges.
  int largeExponent;      ///< for factors whose sums come near the top
  int addendExponent;     ///< for an addend beside those
  int smallExponent;      ///< for factors far below 1
  int underflowExponent;  ///< for a product: the smallest subnormal
  int integerExponent;    ///< for each of two long integers
  int finestExponent;     ///< for the last bit of a value that fills the short room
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
