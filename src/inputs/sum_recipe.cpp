#include "src/inputs/sum_recipe.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/inputs/sum_families.h"
#include "src/support/hash.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

RecipeSetting settingOf(const Case& anyCase, Side side) {
  const SumOp& op = *partOf<SumOp>(anyCase);
  const Format& format = formatOf(op.precision);
  const auto additions = static_cast<std::uint64_t>(std::max<Index>(sumLengthOf(anyCase), 1) - 1);
  const auto sumBits = static_cast<int>(std::bit_width(additions));
  const int bitsOfAlphaAndBeta = std::abs(op.alpha) == 1 && op.beta == 0 ? 0 : 3;
  // Narrow inputs stay in the range of half. An addend would need the scales of both its row and its column.
  const int lineExponent = op.bits == 0 ? 8 : 4;
  return {.side = side,
          .isSelfProduct = isSelfProduct(anyCase),
          .format = format,
          .operandBits = op.bits == 0 ? format.bits : static_cast<int>(op.bits),
          .sumBits = sumBits,
          .productBits = format.bits - sumBits - bitsOfAlphaAndBeta,
          .lineExponent = op.beta == 0 ? lineExponent : 0};
}

}  // namespace

SumRecipe::SumRecipe(const Case& anyCase, Side side, std::uint64_t key)
    : family_(partOf<Op>(anyCase)->data), key_(key), setting_(settingOf(anyCase, side)) {}

void SumRecipe::write(const Sites& sites, double* values) const {
  RandomBits random;
  vectorized([&, key = key_, count = sites.count] {
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      random.ofLine[i] = hashOf(key, sites.line[i]);
      random.ofValue[i] = hashOf(random.ofLine[i], sites.position[i]);
    }
  });
  writeFamily(family_, setting_, sites, random, values);
}

}  // namespace gpuconform
