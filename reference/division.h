#pragma once

#include <Eigen/Core>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/division_op.h"
#include "gpuconform/ops/parallel.h"

namespace gpuconform {

template <class T>
using Column = Eigen::Array<T, Eigen::Dynamic, 1>;

/// Evaluates `formula(x, y)` on Eigen arrays, a block at a time.
template <class Formula>
Array evaluateDivision(const DivisionOp& op, const Array& x, const Array& y, Formula formula) {
  Array result(op.precision, Layout::rowMajor({op.count}));
  withType(op.precision, [&]<class T>(T) {
    forEachBlock(op.count, [&](Index begin, Index end) {
      const auto blockOf = [&](const Array& values, Index step) -> Column<T> {
        const T* first = values.storage<T>() + op.offset + begin * step;
        if (step == 0) return Column<T>::Constant(end - begin, *first);
        return Eigen::Map<const Column<T>>(first, end - begin);
      };
      Eigen::Map<Column<T>>(result.storage<T>() + begin, end - begin) =
          formula(blockOf(x, op.xStep()), blockOf(y, op.yStep()));
    });
  });
  return result;
}

template <class T>
Column<T> fmodOf(const Column<T>& x, const Column<T>& y) {
  return x.binaryExpr(y, [](T left, T right) { return std::fmod(left, right); });
}

/// Eigen's vectorised floor may drop the sign of a zero.
template <class T>
Column<T> floorOf(const Column<T>& values) {
  return values.unaryExpr([](T value) { return std::floor(value); });
}

template <class T>
Column<T> zerosWithSignOf(const Column<T>& values) {
  return values.unaryExpr([](T value) { return std::copysign(T{0}, value); });
}

/// Where Python moves C's remainder over to the divisor's side of zero.
template <class T>
Eigen::Array<bool, Eigen::Dynamic, 1> needsAdjusting(const Column<T>& remainder, const Column<T>& y) {
  return (remainder < 0 && y > 0) || (remainder > 0 && y < 0);
}

}  // namespace gpuconform
