#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "src/inputs/row_inputs.h"

namespace gpuconform {
namespace {

// The bits of a key's position as signs, repeated along d. Each head of keys flips other bits.
double codeOf(const Attention& op, std::uint64_t key, Index headOfKeys, Index position, Index column) {
  const auto bits = std::max<Index>(static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(op.kvLen - 1))), 1);
  return signOf((static_cast<std::uint64_t>(position) ^ hashOf(key, headOfKeys)) >> column % bits);
}

// The key that a query looks up. Masks go wrong at the ends of what it sees.
Index targetOf(const Attention& op, const RowDraw& at) {
  const KeyRange keys = op.keysSeenBy(at.line % op.qLen);
  const Index last = std::max(keys.end - 1, keys.first);
  const Index choice = between(scramble(at.lineBits), 0, 7);
  if (choice < 2) return choice == 0 ? keys.first : last;
  return between(at.lineBits, keys.first, last);
}

// Few keys score high, so that a mask or a window leaves many queries with low ones alone.
double signOfWideKey(Index position) { return position % 64 == 5 ? 1 : -1; }

// Of the type of the inputs or of the output, whichever has less range.
int maxExponentOf(const Attention& op) {
  return std::min(formatOf(op.precision).maxExponent, formatOf(op.outputType()).maxExponent);
}

// Where the types allow it, both are well outside the range of half.
double smallUnitOf(const Attention& op) { return powerOfTwo(-std::min(maxExponentOf(op) / 4, 30)); }
double largeUnitOf(const Attention& op) { return powerOfTwo(std::min(maxExponentOf(op) - 3, 30)); }

double queryValue(const Attention& op, std::uint64_t key, const RowDraw& at) {
  switch (op.data) {
    case Family::kLarge:
      return 48 * at.anySign();
    case Family::kSmall:
      return 2 * at.anySign() / smallUnitOf(op);  // which makes up for the keys
    case Family::kNegative:
      // Every other query has scores near -256, whose powers all underflow in float.
      return (at.line % 2 == 0 ? 512 * op.defaultScale() : 8) * at.positive();
    case Family::kAscending:
      return 2 * at.positive();
    case Family::kWide:
      return 256;
    case Family::kLookup:
      return 128 * codeOf(op, key, at.line / op.qLen / (op.heads / op.keyHeads()), targetOf(op, at), at.slot);
    case Family::kCensus:
      return 0;
    case Family::kNonfinite:
      // In a key or a value, correct kernels differ on whether it reaches the queries that it is hidden from.
      return at.line % 4 == 0 && at.isChosen() ? NAN : 2 * at.anySign();
    default:
      return 2 * at.anySign();
  }
}

double keyValue(const Attention& op, std::uint64_t key, const RowDraw& at) {
  const Index head = at.line / op.kvLen;
  const Index position = at.line % op.kvLen;
  switch (op.data) {
    case Family::kSmall:
      return 2 * at.anySign() * smallUnitOf(op);
    case Family::kNegative:
      return -2 * at.positive();
    case Family::kAscending:
      return at.anySign() + 16 * op.defaultScale() * static_cast<double>(position) / static_cast<double>(op.kvLen);
    case Family::kOnes:
      return 2 * signedUniform(hashOf(hashOf(key, head), at.slot));
    case Family::kWide:
      // The products come near the range of half, and stay exact.
      return signOfWideKey(position) * 128 / static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(op.d)));
    case Family::kLookup:
      return codeOf(op, key, head, position, at.slot);
    default:
      return 2 * at.anySign();
  }
}

double storedValue(const Attention& op, const RowDraw& at) {
  switch (op.data) {
    case Family::kPositive:
      return at.positive();
    case Family::kSmall:
      return at.anySign() * smallUnitOf(op);
    case Family::kShifted:
      // In half, their sum is out of range until it is divided by that of the weights.
      return largeUnitOf(op) * (2 + at.anySign());
    case Family::kWide:
      return signOfWideKey(at.line % op.kvLen) * at.positive();
    case Family::kLookup:
      return signOf(at.bits) * (1 + at.positive());
    case Family::kCensus:
      return at.slot == at.line % op.kvLen % op.d ? signOf(at.bits) : 0;
    default:
      return at.anySign();
  }
}

// Padding on the left hides whole tiles before any key that counts. Other queries have it on the right, or lose a
// quarter of their keys. Models hide a key by minus infinity, or by the lowest number.
double maskValue(const Attention& op, const RowDraw& at) {
  const Index place = between(at.lineBits, at.slots / 2, at.slots - 1);
  const std::array isHidden = {(at.slot < place), (at.slot > place), between(scramble(at.bits), 0, 3) == 0};
  if (!isHidden[at.line % 3]) return (op.data == Family::kLarge ? 256 : 2) * at.anySign();
  return at.line / 3 % 2 == 0 ? -HUGE_VAL : -formatOf(op.precision).largest;
}

}  // namespace

Array generate(const Attention& op, const Operand& input, std::uint64_t key) {
  if (input.name == "q") return generateRows(input, 3, key, [&](const RowDraw& at) { return queryValue(op, key, at); });
  if (input.name == "k") return generateRows(input, 3, key, [&](const RowDraw& at) { return keyValue(op, key, at); });
  if (input.name == "v") return generateRows(input, 3, key, [&](const RowDraw& at) { return storedValue(op, at); });
  return generateRows(input, 3, key, [&](const RowDraw& at) { return maskValue(op, at); });
}

}  // namespace gpuconform
