#include "gpuconform/inputs/division_recipe.h"

#include <array>
#include <limits>

#include "gpuconform/inputs/draw.h"
#include "gpuconform/ops/hash.h"
#include "gpuconform/ops/parallel.h"

namespace gpuconform {
namespace {

double specialValue(const Format& format, Index which) {
  using Limits = std::numeric_limits<double>;
  const std::array<double, kSpecialValues / 2> magnitudes = {0,
                                                             1,
                                                             2,
                                                             0.1,
                                                             3.141592653589793,
                                                             13,
                                                             169,
                                                             1e9,
                                                             1e-30,
                                                             1e30,
                                                             1 / format.roundoff,
                                                             format.smallestSubnormal,
                                                             format.smallestNormal,
                                                             format.largest,
                                                             Limits::infinity(),
                                                             Limits::quiet_NaN()};
  return (which % 2 == 0 ? 1 : -1) * magnitudes[which % kSpecialValues / 2];
}

double independentValue(const DivisionOp& op, bool isDivisor, Index element, std::uint64_t bits) {
  const Format format = formatOf(op.precision);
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
      return signedUniform(bits) * (isDivisor ? 1 : 64);
  }
}

// Within two ulps of a whole multiple, where formulas and roundings disagree.
double nearMultiple(Precision precision, bool isDivisor, double other, std::uint64_t bits) {
  const double multiple = signOf(bits) * static_cast<double>(between(bits, 1, 1000));
  const double value = roundTo(precision, isDivisor ? other / multiple : other * multiple);
  if (!std::isfinite(value)) return value;
  return value + static_cast<double>(between(scramble(bits), -2, 2)) * ulpOf(precision, value);
}

}  // namespace

void generateDivision(const DivisionOp& op, std::uint64_t key, const Array& x, const Array& y) {
  const auto fill = [&](bool isDivisor, bool follows) {
    if (!(isDivisor ? op.y : op.x).empty()) return;
    const Array& values = isDivisor ? y : x;
    const Array& other = isDivisor ? x : y;
    const Index otherStep = isDivisor ? op.xStep() : op.yStep();
    const std::uint64_t operandKey = hashOf(key, isDivisor ? "y" : "x");
    forEachBlock(values.layout().count(), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const std::uint64_t bits = hashOf(operandKey, i);
        const bool isNear = follows && op.data == Family::kNearMultiple && op.count > 0;
        values.set(op.offset + i, isNear ? nearMultiple(op.precision, isDivisor, other[op.offset + i * otherStep], bits)
                                         : independentValue(op, isDivisor, i, bits));
      }
    });
  };
  const bool divisorFollows = op.scalar == Scalar::kLeft || !op.x.empty();
  fill(!divisorFollows, false);
  fill(divisorFollows, true);
}

}  // namespace gpuconform
