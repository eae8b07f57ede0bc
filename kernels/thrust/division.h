#pragma once

#include <cmath>

#include "kernels/thrust/values.h"

namespace gpuconform::thrust_kernels {

template <class T>
struct Division {
  T quotient;
  T remainder;
};

template <class T>
GPUCONFORM_HOST_DEVICE Division<T> divideUnder(Rule rule, T x, T y) {
  const T ratio = x / y;
  if (rule == Rule::kNaive) return {std::floor(ratio), x - std::floor(ratio) * y};
  T remainder = std::fmod(x, y);
  if (rule == Rule::kTrunc || y == 0) return {std::trunc(ratio), remainder};

  T multiples = (x - remainder) / y;
  if (remainder == 0) {
    remainder = std::copysign(T{0}, y);
  } else if ((remainder < 0) != (y < 0)) {
    remainder += y;
    multiples -= 1;
  }
  if (multiples == 0) return {std::copysign(T{0}, ratio), remainder};
  const T whole = std::floor(multiples);
  return {multiples - whole > T{0.5} ? whole + 1 : whole, remainder};
}

template <class Op, class T>
void divide(const Call<Op, T>& call) {
  const bool wantsRemainder = std::is_same_v<Op, Modulus>;
  const T* x = call.x;
  const T* y = call.y;
  const Values<T> result = valuesOf<T>(call.output());
  const Rule rule = call.op.rule;
  const Index xStep = call.op.xStep(), yStep = call.op.yStep();
  launch(call.op.count, 1, [=] GPUCONFORM_HOST_DEVICE(Index i) {
    const Division<T> division = divideUnder(rule, x[i * xStep], y[i * yStep]);
    result.set(i, wantsRemainder ? division.remainder : division.quotient);
  });
}

}  // namespace gpuconform::thrust_kernels
