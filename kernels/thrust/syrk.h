#pragma once

#include "gpuconform/kernels/thrust/launch.h"

namespace gpuconform::thrust_kernels {

template <class T>
void syrk(const Call<Syrk, T>& call) {
  const Syrk& op = call.op;
  const auto a = columnMajor(call.a, op.lda(), op.transposesA());
  const auto c = columnMajor(call.c, op.ldc());
  const Index n = op.n, k = op.k;
  const Fill fill = op.fill;
  const Scaling<T> scaling = scalingOf(call);
  launch(n * n, k, [=] GPUCONFORM_KERNEL(Index element) {
    const Index i = element % n, j = element / n;
    if (fill == Fill::kUpper ? i > j : i < j) return;
    T sum = 0;
    for (Index l = 0; l < k; ++l) sum += a(i, l) * a(j, l);
    scaling.store(sum, c(i, j));
    if (fill == Fill::kFull) c(j, i) = c(i, j);
  });
}

}  // namespace gpuconform::thrust_kernels
