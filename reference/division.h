#pragma once

#include <Eigen/Core>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/division_op.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {

/// Few enough elements to stay on the stack and in the first cache.
inline constexpr Index kLongestColumn = 512;

template <class T>
using Column = Eigen::Array<T, Eigen::Dynamic, 1, Eigen::ColMajor, kLongestColumn>;

/// Evaluates `formula(x, y)` on Eigen arrays, a column at a time.
template <class Formula>
Array evaluateDivision(const DivisionOp& op, const Array& x, const Array& y, Formula formula) {
  Array result(x.precision(), Layout::rowMajor({op.count}));
  withType(x.precision(), [&]<class T>(T) {
    forEachBlock(op.count, [&](Index begin, Index end) {
      for (; begin < end; begin += kLongestColumn) {
        const Index count = std::min(kLongestColumn, end - begin);
        const auto columnOf = [&](const Array& values, Index step) -> Column<T> {
          const T* first = values.storage<T>() + op.offset + begin * step;
          if (step == 0) return Column<T>::Constant(count, *first);
          return Eigen::Map<const Column<T>>(first, count);
        };
        const Column<T> left = columnOf(x, op.xStep());
        const Column<T> right = columnOf(y, op.yStep());
        Eigen::Map<Column<T>>(result.storage<T>() + begin, count) = vectorized([&] { return formula(left, right); });
      }
    });
  });
  return result;
}

/// Eigen's vectorised floor may drop the sign of a zero.
template <class T>
Column<T> floorOf(const Column<T>& values) {
  return values.unaryExpr([](T value) { return std::floor(value); });
}

template <class T>
Column<T> truncOf(const Column<T>& values) {
  return values.unaryExpr([](T value) { return std::trunc(value); });
}

/// std::fmod, which takes a step for each bit of the quotient, is needed only where that is long or not finite.
/// Elsewhere q = trunc(|x| / |y|) is the true quotient, or one more if the division rounded up. Either way |x| - q |y|
/// is a multiple of the last place of x or y and at most |y| in size, so a fused multiply-add gives it exactly.
template <class T>
Column<T> fmodOf(const Column<T>& x, const Column<T>& y) {
  constexpr T kLongest = 1 / std::numeric_limits<T>::epsilon();
  const auto byFma = [](T left, T right) {
    const T quotient = std::trunc(std::abs(left) / std::abs(right));
    const T rest = std::fma(-quotient, std::abs(right), std::abs(left));
    const T exact = std::copysign(rest + (rest < 0 ? std::abs(right) : 0), left);
    return quotient < kLongest ? exact : std::numeric_limits<T>::quiet_NaN();
  };
  // The baseline may have to emulate that instruction.
  if (vectorUnit() == VectorUnit::kBaseline)
    return x.binaryExpr(y, [](T left, T right) { return std::fmod(left, right); });
  Column<T> remainder = x.binaryExpr(y, byFma);
  for (Index i = 0; i < x.size(); ++i) {
    if (std::isnan(remainder[i])) remainder[i] = std::fmod(x[i], y[i]);
  }
  return remainder;
}

/// 1 where Python moves C's remainder over to the divisor's side of zero, and 0 elsewhere.
template <class T>
T adjustmentOf(T remainder, T y) {
  return remainder * std::copysign(T{1}, y) < 0 ? 1 : 0;
}

}  // namespace gpuconform
