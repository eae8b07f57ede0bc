#include "src/inputs/sum_recipe.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/inputs/sum_families.h"
#include "src/support/hash.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

// The range that both factors have.
Format commonFormatOf(const Operands& operands) {
  const auto [left, right] = factorIndicesOf(operands);
  return std::min(formatOf(operands[left].precision), formatOf(operands[right].precision),
                  [](const Format& first, const Format& second) { return first.maxExponent < second.maxExponent; });
}

RecipeSetting settingOf(const Case& anyCase, Side side) {
  // The sums of a row op have one factor, and no alpha or beta.
  const SumOp op = partOf<SumOp>(anyCase) != nullptr ? *partOf<SumOp>(anyCase) : SumOp{*partOf<Op>(anyCase)};
  const Operands operands = operandsOf(anyCase);
  const Format& own = formatOf(operands[factorIndicesOf(operands)[side == Side::kRight ? 1 : 0]].precision);
  const Format& accumulator = formatOf(own.accumulator);
  const Format& output = formatOf(op.outputType());
  const Format input = commonFormatOf(operands);

  const auto* gemm = partOf<Gemm>(anyCase);
  const int bitsOfScales = gemm != nullptr && gemm->scale == Scale::kBlock ? 2 : 0;
  const bool hasAddend = op.beta != 0 || indexOfOperand(operands, "bias") < operands.size();
  const int bitsOfAlphaAndBeta = std::abs(op.alpha) == 1 && !hasAddend ? 0 : 3;
  const auto additions = static_cast<std::uint64_t>(std::max<Index>(sumLengthOf(anyCase), 1) - 1);
  const auto sumBits = static_cast<int>(std::bit_width(additions));
  const int room = accumulator.bits - bitsOfScales;
  const int shortRoom = isFp8(op.precision) ? kFp8SumBits - bitsOfScales : room;
  const int operandBits = std::min({op.bits == 0 ? own.bits : static_cast<int>(op.bits), own.bits, room});

  // Narrow inputs stay in the range of half. An addend would need the scales of both its row and its column.
  const int range = std::min(input.maxExponent, output.maxExponent);
  const bool isRangeNarrow = range <= formatOf(Precision::kHalf).maxExponent;
  const int lineExponent = hasAddend || input.isInteger() ? 0 : (isRangeNarrow ? 2 : (op.bits == 0 ? 8 : 4));
  const int lowestNormal = std::ilogb(input.smallestNormal);
  const int resultBits = std::min(room, 2 * input.bits + sumBits);

  // Before alpha, a sum may be beyond a narrow output.
  const int outputExponent = output.maxExponent - (op.alpha == 0 ? 0 : std::ilogb(op.alpha)) - sumBits / 2 - 2;
  const int largeExponent = std::min({(accumulator.maxExponent - sumBits - 4) / 2, input.maxExponent - 1,
                                      output.isNarrowFloat() ? outputExponent / 2 : accumulator.maxExponent});
  return {.side = side,
          .isSelfProduct = isSelfProduct(anyCase),
          .input = input,
          .output = output,
          .operandBits = operandBits,
          .room = room,
          .shortRoom = shortRoom,
          .productBits = std::min(room - sumBits, shortRoom - std::min(sumBits, kShortSumBits)) - bitsOfAlphaAndBeta,
          .lineExponent = lineExponent,
          .largeExponent = std::max(largeExponent, lowestNormal),
          .addendExponent = std::min(2 * largeExponent, output.maxExponent - 3),
          .smallExponent = -range / 3,
          .underflowExponent = std::ilogb(std::max(input.smallestSubnormal, output.smallestSubnormal)),
          .integerExponent =
              std::clamp((output.maxExponent - 2 - 2 * lineExponent - resultBits) / 2, lowestNormal + lineExponent, 0),
          .finestExponent = std::clamp(range - 1 - shortRoom, lowestNormal, 0)};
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
