#pragma once

#include "kernels/thrust/tile.h"

namespace gpuconform::thrust_kernels {

template <class T>
void gemm(const Call<Gemm, T>& call) {
  const Gemm& op = call.op;
  const auto a = columnMajor(call.a, op.lda(), op.transposesA());
  const auto b = columnMajor(call.b, op.ldb(), op.transposesB());
  const auto c = columnMajor(call.c, op.ldc());
  const Index k = op.k;
  const Index strideA = op.strideA(), strideB = op.strideB(), strideC = op.strideC();
  const Scaling<T> scaling = scalingOf(call);
  launchTiles({op.batch, op.m, op.n, k}, [=] GPUCONFORM_KERNEL(Index batch, Range rows, Range columns) {
    Tile<T> tile(rows, columns);
    for (Index l = 0; l < k; ++l) {
      tile.add(&a(0, l) + batch * strideA, a.rowStride, &b(l, 0) + batch * strideB, b.columnStride);
    }
    tile.forEach([&](Index i, Index j, T sum) { scaling.store(sum, (&c(i, j))[batch * strideC]); });
  });
}

}  // namespace gpuconform::thrust_kernels
