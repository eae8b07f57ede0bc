#include <algorithm>
#include <cmath>

#include "src/inputs/row_inputs.h"
#include "src/inputs/sum_recipe.h"
#include "src/ops/family_facts.h"

// The input families of reduce, scan, softmax and the norms.

namespace gpuconform {
namespace {

// Every fourth line stays finite, to show a NaN that spreads too far. Code that compares bits sorts a NaN by its sign.
double spoilt(const RowDraw& at) {
  constexpr std::array kValues = {double{NAN}, 0.0, HUGE_VAL, -HUGE_VAL, -double{NAN}, 0.0, HUGE_VAL, -HUGE_VAL};
  const bool isSpoilt = at.line % 4 != 1 && at.slot == between(at.lineBits, 0, at.slots - 1);
  return isSpoilt ? kValues[at.line % 8] : at.anySign();
}

double termOf(Family family, const Format& input, const RowDraw& at) {
  switch (family) {
    case Family::kPositive:
      return at.positive();
    case Family::kNegative:
      return -1 - at.positive();
    case Family::kLarge:
      return at.anySign() * powerOfTwo(input.maxExponent / 2);
    case Family::kSmall:
      return at.anySign() * powerOfTwo(-input.maxExponent / 2);
    case Family::kAscending:
      return 2 * at.progress() - 1 + at.anySign() / static_cast<double>(at.slots);
    case Family::kPeak:
      return at.isChosen() ? 1024 : at.anySign();
    case Family::kNonfinite:
      return spoilt(at);
    default:
      return at.anySign();
  }
}

// The exact families are those of the products, with nothing to multiply by.
Array generateTerms(const Scan& op, const Operand& input, double sign, std::uint64_t key) {
  if (factsOf(op.data).terms != Terms::kExact) {
    return generateRows(input, static_cast<int>(op.axis), key,
                        [&](const RowDraw& at) { return sign * termOf(op.data, formatOf(op.precision), at); });
  }
  const SumRecipe recipe(op, Side::kLeft, hashOf(key, input.name));
  return generateDense(input, input.axes, [&](const Sites& sites, double* values) { recipe.write(sites, values); });
}

// As masks have them: all before a place, which is whole blocks to an online softmax; all after it; some; or all.
bool isMasked(const RowDraw& at) {
  const Index place = between(at.lineBits, at.slots / 2, at.slots - 1);
  if (at.line % 8 == 7) return true;
  if (at.line % 3 == 0) return at.slot < place;
  return at.line % 3 == 1 ? at.slot > place : at.slot != place && signOf(scramble(at.bits)) < 0;
}

// A maximum may start from nothing but minus infinity.
double lowValueOf(const Format& input, const RowDraw& at) {
  if (at.line % 4 == 3) return -HUGE_VAL;
  return at.line % 4 == 1 ? -input.largest / 2 * (1 + at.positive()) : -1 - at.positive();
}

double logitOf(Family family, const Format& input, const Format& accumulator, const RowDraw& at) {
  // Beyond the numbers by which kernels mean minus infinity, and if the type allows, beyond the range of half.
  const double farBelow = input.largest > 1e6 ? -200'000 : -60'000;
  const double beyondExp = accumulator.maxExponent;  // whose exp overflows, and underflows whole if it is negative
  switch (family) {
    case Family::kLarge:
      // Any part of a uniform line comes near its maximum. In the other lines, one value towers over the rest.
      if (at.line % 3 == 0) return beyondExp * at.anySign();
      return beyondExp * (at.isChosen() ? 1 : -at.positive());
    case Family::kShifted:
      return beyondExp + 4 * at.anySign();
    case Family::kNegative:
      return 4 * at.anySign() + (at.line % 4 == 3 ? farBelow : -beyondExp);
    case Family::kOnes:
      return 1;
    case Family::kAscending:
      return 16 * at.progress() + at.anySign() / 4;
    case Family::kPeak:
      return at.isChosen() ? 12 : at.anySign();
    case Family::kMasked:
      return isMasked(at) ? -HUGE_VAL : 4 * at.anySign();
    case Family::kNonfinite:
      return spoilt(at);
    default:
      return 4 * at.anySign();
  }
}

double featureOf(const NormOp& op, const RowDraw& at) {
  const Format& input = formatOf(op.precision);
  const double ofLine = powerOfTwo(static_cast<int>(between(at.lineBits, -2, 1)));
  switch (op.data) {
    case Family::kShifted:
      return signOf(at.lineBits) * powerOfTwo(std::min(input.bits - 1, 10)) + at.anySign();
    case Family::kSmall:
      if (op.eps > 0 && at.line % 8 == 3) return 0;  // as a token of padding
      return 2 * std::sqrt(op.eps > 0 ? op.eps : 1e-5) * ofLine * at.anySign();
    case Family::kLarge:
      return std::min(powerOfTwo(input.maxExponent - 3), 0x1p30) * ofLine * at.anySign();
    case Family::kOnes:
      return 1;
    default:
      return ofLine * termOf(op.data, input, at);
  }
}

}  // namespace

Array generate(const Reduce& op, const Operand& input, std::uint64_t key) {
  if (op.data == Family::kNegative && op.fn != Reduction::kSum && op.fn != Reduction::kMean) {
    const double sign = op.fn == Reduction::kMin ? -1 : 1;
    return generateRows(input, static_cast<int>(op.axis), key,
                        [&](const RowDraw& at) { return sign * lowValueOf(formatOf(op.precision), at); });
  }
  Scan sums{op};
  if (op.fn == Reduction::kArgmax) sums.out = kImpliedType;
  // What is hard for a maximum is so for a minimum, once it is mirrored.
  const bool isMirrored = op.fn == Reduction::kMin && (op.data == Family::kPeak || op.data == Family::kAscending);
  return generateTerms(sums, input, isMirrored ? -1 : 1, key);
}

Array generate(const Scan& op, const Operand& input, std::uint64_t key) { return generateTerms(op, input, 1, key); }

Array generate(const Softmax& op, const Operand& input, std::uint64_t key) {
  return generateRows(input, static_cast<int>(op.axis), key, [&](const RowDraw& at) {
    return logitOf(op.data, formatOf(op.precision), formatOf(wideTypeOf(op.precision)), at);
  });
}

Array generate(const NormOp& op, const Operand& input, std::uint64_t key) {
  if (input.name == "x") return generateRows(input, 1, key, [&](const RowDraw& at) { return featureOf(op, at); });
  if (input.name == "bias") return generateRows(input, 0, key, &RowDraw::anySign);
  return generateRows(input, 0, key, [](const RowDraw& at) { return signOf(at.bits) * (0.5 + at.positive()); });
}

}  // namespace gpuconform
