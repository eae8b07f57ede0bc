#pragma once

#include "kernels/thrust/functions.h"
#include "kernels/thrust/values.h"

namespace gpuconform::thrust_kernels {

template <class T>
void compute(const UntypedCall<Unary>& call) {
  const Values<T> x = valuesOf<T>(call.operand("x"));
  const Values<T> y = valuesOf<T>(call.output());
  const UnaryFunction fn = call.op.fn;
  launch(call.op.elements(), 1, [=] GPUCONFORM_HOST_DEVICE(Index i) { y.set(i, applyUnary(fn, x[i])); });
}

}  // namespace gpuconform::thrust_kernels
