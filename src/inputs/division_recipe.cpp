#include "src/inputs/division_recipe.h"

#include <array>

#include "src/inputs/draw.h"
#include "src/inputs/inputs.h"
#include "src/inputs/special_values.h"
#include "src/support/hash.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

double signedValue(bool isDivisor, std::uint64_t bits) { return signedUniform(bits) * (isDivisor ? 1 : 64); }

double independentValue(const DivisionOp& op, const Format& format, bool isDivisor, Index element, std::uint64_t bits) {
  switch (op.data) {
    case Family::kIntegers:
      return signOf(bits) * static_cast<double>(between(bits, 1, isDivisor ? 60 : 3000));
    case Family::kSpecial:
      return specialValue(format, isDivisor && op.scalar == Scalar::kNone ? element / kSpecialValues : element);
    case Family::kWide: {
      const Index reach = format.maxExponent - 2;
      return signedUniform(bits) * powerOfTwo(static_cast<int>(between(scramble(bits), -reach, reach)));
    }
    default:
      return signedValue(isDivisor, bits);
  }
}

// Within two ulps of a whole multiple, where formulas and roundings disagree.
double nearMultiple(Precision precision, bool isDivisor, double other, std::uint64_t bits) {
  const double multiple = signOf(bits) * static_cast<double>(between(bits, 1, 1000));
  const double value = roundTo(precision, isDivisor ? other / multiple : other * multiple);
  if (!std::isfinite(value)) return value;
  return value + static_cast<double>(between(scramble(bits), -2, 2)) * ulpOf(precision, value);
}

// `other` is set if the values follow those of the other operand.
void writeBlock(const DivisionOp& op, bool isDivisor, std::uint64_t key, const Array* other, const Array& array,
                Index begin, Index end) {
  constexpr Index kAtOnce = 256;
  const Format& format = formatOf(op.precision);
  const Index step = isDivisor ? op.xStep() : op.yStep();
  std::array<double, kAtOnce> values;
  for (Index first = begin; first < end; first += kAtOnce) {
    const Index count = std::min(kAtOnce, end - first);
    if (other != nullptr) {
      for (Index i = 0; i < count; ++i)
        values[i] =
            nearMultiple(op.precision, isDivisor, (*other)[op.offset + (first + i) * step], hashOf(key, first + i));
    } else if (op.data == Family::kSigned || op.data == Family::kNearMultiple) {
      vectorized([=, to = values.data()] {
#pragma omp simd
        for (Index i = 0; i < count; ++i) to[i] = signedValue(isDivisor, hashOf(key, first + i));
      });
    } else {
      for (Index i = 0; i < count; ++i)
        values[i] = independentValue(op, format, isDivisor, first + i, hashOf(key, first + i));
    }
    array.write(op.offset + first, std::span(values).first(count));
  }
}

// Fills those of `x` and `y` that have no source. A family may derive one from the other.
void generateDivision(const DivisionOp& op, std::uint64_t key, const Array& x, const Array& y) {
  const auto fill = [&](bool isDivisor, bool follows) {
    if (!(isDivisor ? op.y : op.x).empty()) return;
    const Array& values = isDivisor ? y : x;
    const Array& other = isDivisor ? x : y;
    const std::uint64_t operandKey = hashOf(key, isDivisor ? "y" : "x");
    const bool isNear = follows && op.data == Family::kNearMultiple && op.count > 0;
    forEachBlock(values.layout().count(), [&](Index begin, Index end) {
      writeBlock(op, isDivisor, operandKey, isNear ? &other : nullptr, values, begin, end);
    });
  };
  const bool divisorFollows = op.scalar == Scalar::kLeft || !op.x.empty();
  fill(!divisorFollows, false);
  fill(divisorFollows, true);
}

}  // namespace

std::vector<Array> makeDivisionInputs(const DivisionOp& op, std::uint64_t seed) {
  std::vector<Array> arrays;
  for (const Operand& operand : op.operands()) {
    const bool isAllGenerated = operand.isRead() && operand.source.empty() && !operand.layout.hasGaps();
    arrays.push_back(isAllGenerated ? Array(operand.precision, operand.layout) : givenStorageOf(operand));
  }
  generateDivision(op, valueKeyOf(op, seed), arrays[0], arrays[1]);
  return arrays;
}

}  // namespace gpuconform
