#include "src/inputs/sum_families.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "src/inputs/draw.h"
#include "src/support/hash.h"
#include "src/support/vector_unit.h"

// The exact families rest on one fact: if all terms are multiples of a power of two q and the sum of their magnitudes
// is at most 2^p q, every partial sum in any order is representable. A spike takes up to 3/4 of that room and the
// terms of magnitude one up to 1/8.

namespace gpuconform {
namespace {
namespace recipes {

// All that one value is made from.
struct Draw : RecipeSetting, Site {
  std::uint64_t lineBits;
  std::uint64_t bits;

  [[nodiscard]] bool isLeft() const { return side == Side::kLeft; }
  [[nodiscard]] bool isAddend() const { return side == Side::kAddend; }
  [[nodiscard]] double sign() const { return signOf(bits); }

  // Each line has one chosen slot.
  [[nodiscard]] Index chosenSlot() const { return between(lineBits, 0, slots - 1); }
  [[nodiscard]] bool isChosen() const { return slot == chosenSlot(); }
};

// What several families are made of.

bool isBesidePowerOfTwo(Index position) {
  const auto place = static_cast<std::uint64_t>(position);
  return std::has_single_bit(place + 1) || std::has_single_bit(place) || std::has_single_bit(place - 1);
}

// A random sign, or zero in the left factor of a sum too long for the significand. Kernels change course at the ends
// and beside powers of two, so those terms stay.
double filler(const Draw& at) {
  const Index room = Index{1} << (at.room - 3);
  const bool kept = !at.isLeft() || at.slots <= room || at.slot == 0 || at.slot >= at.slots - 2 ||
                    isBesidePowerOfTwo(at.slot) || between(scramble(at.bits), 0, at.slots) < room / 2;
  return kept ? at.sign() : 0;
}

// From 1 up to 2 in size, with the last of its bits set.
double fullSignificand(const Draw& at) {
  const int width = at.operandBits;
  return at.sign() * (oddBetween(at.bits, Index{1} << (width - 1), (Index{1} << width) - 1) * powerOfTwo(1 - width));
}

double smallPowerOfTwo(const Draw& at) { return at.sign() * powerOfTwo(static_cast<int>(between(at.bits, 0, 3))); }

// Integers have no values below 1, so theirs fill the range.
double amplitude(const Draw& at) {
  return at.input.isInteger() ? powerOfTwo(at.input.bits * (at.isAddend() ? 2 : 1)) : 1;
}

// An addend beside terms of so many bits. A narrow output would round one of 1 away.
double addendBeside(const Draw& at, int termBits) {
  if (!at.output.isNarrowFloat()) return at.sign();
  return at.sign() * oddBetween(at.bits, 1, 7) * powerOfTwo(std::max(termBits - 3, 0));
}

// A factor of one value for a whole line.
double constantLine(const Draw& at) {
  return signOf(at.lineBits) * powerOfTwo(static_cast<int>(between(scramble(at.lineBits), -at.lineExponent, 0)));
}

// Every term is the product of the two units, give or take its sign.
double signsTimes(const Draw& at, double leftUnit, double rightUnit) {
  return at.isAddend() ? at.sign() * leftUnit * rightUnit : filler(at) * (at.isLeft() ? leftUnit : rightUnit);
}

// Makes a family of a function for its factors. A power of two for each line keeps the sums exact, and shows a value
// that is taken from another line.
template <double (*kFactor)(const Draw&)>
double onScaledLines(const Draw& at) {
  if (at.isAddend()) return at.sign();
  return kFactor(at) * powerOfTwo(static_cast<int>(between(scramble(at.lineBits), -at.lineExponent, at.lineExponent)));
}

// The same for factors that are long integers, which a narrow range holds only if they are scaled down.
template <double (*kFactor)(const Draw&), int (*kTermBits)(const Draw&)>
double onScaledIntegers(const Draw& at) {
  const double unit = powerOfTwo(at.integerExponent);
  return at.isAddend() ? addendBeside(at, kTermBits(at)) * unit * unit : onScaledLines<kFactor>(at) * unit;
}

int bitsOfLongestProduct(const Draw& at) { return std::min(2 * at.operandBits, at.room - 3); }
int bitsOfEveryProduct(const Draw& at) { return std::min(2 * at.operandBits, at.productBits); }

// The families. docs/cases.md says what each one finds.

double signedValues(const Draw& at) { return signedUniform(at.bits) * amplitude(at); }
double positive(const Draw& at) { return unitInterval(at.bits) * amplitude(at); }
double ones(const Draw& at) { return std::abs(filler(at)); }
double int8(const Draw& at) {
  const double unit = powerOfTwo(at.integerExponent);
  const double value = static_cast<double>(between(at.bits, -127, 127)) * unit;
  return at.isAddend() ? value * unit * (at.output.isNarrowFloat() ? 128 : 1) : value;
}
// Of integers, the two ends of the range.
double large(const Draw& at) {
  if (at.input.isInteger()) return at.sign() * amplitude(at);
  return signedUniform(at.bits) * powerOfTwo(at.isAddend() ? at.addendExponent : at.largeExponent);
}
double small(const Draw& at) { return signedUniform(at.bits) * powerOfTwo(at.smallExponent * (at.isAddend() ? 2 : 1)); }

// Most lines stay finite, to show a NaN that spreads too far.
double nonfinite(const Draw& at) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::array kValues = {kInfinity, std::numeric_limits<double>::quiet_NaN(), -kInfinity};
  const Index period = at.isLeft() ? 6 : 10;
  const bool isSpoilt = at.line % period == period / 3 && at.isChosen();
  return isSpoilt ? kValues[at.line / period % 3] : signedUniform(at.bits);
}

// One value of each line takes all the bits that it may, and up to 3/4 of the room.
template <Side kSide>
double spike(const Draw& at) {
  if (at.side != kSide || !at.isChosen()) return filler(at);
  return at.sign() * oddBetween(at.bits, Index{1} << (at.operandBits - 1), Index{3} << (at.operandBits - 2));
}

// The first term does so, with half of its bits from each factor.
double cross(const Draw& at) {
  if (at.position != 0) return filler(at);
  const auto root = static_cast<Index>(std::sqrt(0.75 * powerOfTwo(at.room)));
  const Index largest = std::min(root, (Index{1} << at.operandBits) - 1);
  return at.sign() * oddBetween(at.bits, largest * 71 / 100 + 1, largest);
}

double integers(const Draw& at) {
  const int width = std::clamp((at.productBits + (at.isLeft() ? 1 : 0)) / 2, 1, at.operandBits);
  return filler(at) * oddBetween(at.bits, 1, (Index{1} << width) - 1);
}

// One term, which must be rounded.
double rounding(const Draw& at) { return !at.isLeft() || at.isChosen() ? fullSignificand(at) : 0; }

// Two exact terms, whose sum must be rounded.
double roundingSum(const Draw& at) {
  if (!at.isLeft()) return smallPowerOfTwo(at);
  const bool isOpposite = at.slot == (at.chosenSlot() + 1 + at.slots / 2) % at.slots;
  return at.isChosen() || isOpposite ? fullSignificand(at) : 0;
}

// One term of one bit, which leaves all others to alpha.
double powers(const Draw& at) { return !at.isLeft() || at.isChosen() ? smallPowerOfTwo(at) : 0; }

// Subnormal factors, and normal terms.
double subnormal(const Draw& at) {
  return signsTimes(at, at.input.smallestSubnormal, powerOfTwo(std::min(40, at.input.maxExponent - 2)));
}

// Normal factors, and subnormal terms.
double underflow(const Draw& at) {
  const int lowest = at.underflowExponent;
  return signsTimes(at, powerOfTwo(lowest - lowest / 2), powerOfTwo(lowest / 2));
}

// Each term of the first half has its negative in the second, and the outer ones are large. The one or two in the
// middle leave an odd result of up to 3 bits, while the sum is at its largest.
double cancel(const Draw& at) {
  const double unit = powerOfTwo(at.finestExponent);
  if (at.isAddend()) return at.sign() * unit;
  if (!at.isLeft()) return constantLine(at);
  const Index mirror = at.slots - 1 - at.slot;
  if (at.slot == mirror || at.slot == mirror + 1) return at.sign() * oddBetween(at.bits, 1, 5) * unit;
  if (at.slot == mirror - 1) return at.sign() * 2 * unit;
  const Index pair = std::min(at.slot, mirror);
  const std::uint64_t pairBits = hashOf(~at.lineBits, pair);
  const double half = at.slot < mirror ? unit : -unit;
  const Index largePairs = std::clamp<Index>(at.slots / 4, 1, Index{1} << (at.room - 4));
  if (pair >= largePairs) return at.slots <= Index{1} << (at.room - 2) ? signOf(pairBits) * half : 0;
  const auto countBits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largePairs)));
  const int bits = std::min({at.room - 2 - countBits, at.shortRoom - 2 - std::min(countBits, kShortSumBits - 1),
                             at.input.maxExponent - 1 - at.finestExponent});
  const int width = std::min(at.operandBits, bits);
  return signOf(at.lineBits) * half * oddBetween(pairBits, Index{1} << (width - 1), (Index{1} << width) - 1) *
         powerOfTwo(bits - width);
}

// Three terms: the leading bits of the output; its last bit, and half of that; and -1, 0 or 1 of the finest step.
double ties(const Draw& at) {
  const double unit = powerOfTwo(at.finestExponent);
  if (at.isAddend()) return at.sign() * unit;
  if (!at.isLeft()) return constantLine(at);
  const Index place = (at.slot + at.slots - at.chosenSlot()) % at.slots;
  const int width = std::min(at.operandBits, at.output.bits - 1);
  const double top = signOf(at.lineBits) * powerOfTwo(at.shortRoom) * unit;
  if (place == 0)
    return top * static_cast<double>(between(at.bits, Index{1} << (width - 1), (Index{1} << width) - 1)) *
           powerOfTwo(-width);
  if (place == std::max<Index>(at.slots / 3, 1))
    return top * oddBetween(at.bits, 1, 3) * powerOfTwo(-at.output.bits - 1);
  return place == std::max<Index>(2 * at.slots / 3, 2) ? static_cast<double>(between(at.bits, -1, 1)) * unit : 0;
}

// A loop of its own for each family, in which the compiler sees all of it.
template <double (*kValue)(const Draw&)>
void writeAll(const RecipeSetting& setting, const Sites& sites, const RandomBits& random, double* values) {
  vectorized([&sites, &random, setting, values] {
    const Index count = sites.count;
    // A Draw in the body of the loop itself would be copied whole for each value.
    const auto valueAt = [&](Index i) {
      Draw at{setting,
              {sites.line[i], sites.position[i], sites.slot[i], sites.slots[i]},
              random.ofLine[i],
              random.ofValue[i]};
      // One matrix is both factors of a self product: its lines take turns, so that unlike lines meet as usual.
      if (at.isSelfProduct && at.isLeft() && at.line % 2 == 1) at.side = Side::kRight;
      return kValue(at);
    };
#pragma omp simd
    for (Index i = 0; i < count; ++i) values[i] = valueAt(i);
  });
}

struct Recipe {
  Family family;
  void (*write)(const RecipeSetting&, const Sites&, const RandomBits&, double*);
};

constexpr auto kRecipes = std::to_array<Recipe>({
    {Family::kSigned, writeAll<signedValues>},
    {Family::kPositive, writeAll<positive>},
    {Family::kOnes, writeAll<ones>},
    {Family::kInt8, writeAll<int8>},
    {Family::kLarge, writeAll<large>},
    {Family::kSmall, writeAll<small>},
    {Family::kNonfinite, writeAll<nonfinite>},
    {Family::kSpikeA, writeAll<onScaledLines<spike<Side::kLeft>>>},
    {Family::kSpikeB, writeAll<onScaledLines<spike<Side::kRight>>>},
    {Family::kCross, writeAll<onScaledIntegers<cross, bitsOfLongestProduct>>},
    {Family::kIntegers, writeAll<onScaledIntegers<integers, bitsOfEveryProduct>>},
    {Family::kRounding, writeAll<onScaledLines<rounding>>},
    {Family::kRoundingSum, writeAll<onScaledLines<roundingSum>>},
    {Family::kPowers, writeAll<onScaledLines<powers>>},
    {Family::kSubnormal, writeAll<subnormal>},
    {Family::kUnderflow, writeAll<underflow>},
    {Family::kCancel, writeAll<cancel>},
    {Family::kTies, writeAll<ties>},
});

}  // namespace recipes
}  // namespace

void writeFamily(Family family, const RecipeSetting& setting, const Sites& sites, const RandomBits& random,
                 double* values) {
  const auto* recipe = std::ranges::find(recipes::kRecipes, family, &recipes::Recipe::family);
  if (recipe == recipes::kRecipes.end()) throw std::logic_error("this family has no recipe for sums");
  recipe->write(setting, sites, random, values);
}

}  // namespace gpuconform
