#pragma once

#include "gpuconform/kernels/thrust/launch.h"

namespace gpuconform::thrust_kernels {

template <class T>
void gemm(const Call<Gemm, T>& call) {
  const Gemm& op = call.op;
  const auto a = columnMajor(call.a, op.lda(), op.transposesA());
  const auto b = columnMajor(call.b, op.ldb(), op.transposesB());
  const auto c = columnMajor(call.c, op.ldc());
  const Index m = op.m, n = op.n, k = op.k;
  const Index strideA = op.strideA(), strideB = op.strideB(), strideC = op.strideC();
  const Scaling<T> scaling = scalingOf(call);
  launch(op.batch * m * n, k, [=] GPUCONFORM_KERNEL(Index element) {
    const Index i = element % m, j = element / m % n, batch = element / m / n;
    const T* row = &a(i, 0) + batch * strideA;
    const T* column = &b(0, j) + batch * strideB;
    T sum = 0;
    for (Index l = 0; l < k; ++l) sum += row[l * a.columnStride] * column[l * b.rowStride];
    scaling.store(sum, (&c(i, j))[batch * strideC]);
  });
}

}  // namespace gpuconform::thrust_kernels
