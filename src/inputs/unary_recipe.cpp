#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "src/inputs/inputs.h"
#include "src/inputs/row_inputs.h"
#include "src/inputs/special_values.h"
#include "src/support/parallel.h"

namespace gpuconform {
namespace {

double argumentOf(Family family, const Format& input, const RowDraw& at) {
  const auto withExponent = [&](int lowest, int highest) {
    return std::ldexp(signOf(at.bits) * (1 + at.positive()),
                      static_cast<int>(between(scramble(at.bits), lowest, highest)));
  };
  switch (family) {
    case Family::kPositive:
      return 8 * at.positive();
    case Family::kSmall:
      return withExponent(std::max(-2 * input.bits, std::ilogb(input.smallestNormal)), -1);
    case Family::kLarge:
      return (1 - std::log(input.smallestSubnormal)) * at.anySign();  // exp leaves the range at both ends
    case Family::kWide:
      return withExponent(std::ilogb(input.smallestNormal), input.maxExponent - 1);
    case Family::kSubnormal:
      return withExponent(std::ilogb(input.smallestSubnormal), std::ilogb(input.smallestNormal) - 1);
    case Family::kNearMultiple: {
      // The logarithms, the sine and the cosine have their zeros and poles there.
      const double step = at.slot % 2 == 0 ? 1 : std::numbers::pi / 2;
      return step * static_cast<double>(at.slot / 2 % 9 - 4) * (1 + withExponent(-input.bits, -3));
    }
    case Family::kSpecial:
      return specialValue(input, at.slot);
    default:
      return 8 * at.anySign();
  }
}

// As bits, since a conversion would change a signalling NaN.
Array patternsOf(const Unary& op, const Operand& input) {
  static_assert(std::endian::native == std::endian::little);
  Array array = unsetStorageOf(input);
  withAnyType(op.precision, [&]<class T>(T) {
    forEachBlock(op.elements(), [first = op.first, values = array.storage<T>() + op.offset](Index begin, Index end) {
      for (Index i = begin, pattern = first + begin; i < end; ++i, ++pattern)
        std::memcpy(values + i, &pattern, sizeof(T));
    });
  });
  return array;
}

}  // namespace

Array generate(const Unary& op, const Operand& input, std::uint64_t key) {
  if (op.data == Family::kAll) return patternsOf(op, input);
  return generateRows(input, 0, key,
                      [&](const RowDraw& at) { return argumentOf(op.data, formatOf(op.precision), at); });
}

}  // namespace gpuconform
