#pragma once

#include "kernels/thrust/tile.h"

namespace gpuconform::thrust_kernels {

template <class T>
void syrk(const Call<Syrk, T>& call) {
  const Syrk& op = call.op;
  const auto a = columnMajor(call.a, op.lda(), op.transposesA());
  const Strides c = columnMajor(op.ldc());
  const Index n = op.n, k = op.k;
  const Fill fill = op.fill;
  const Scaling<T> scaling = scalingOf(call);
  launchTiles({1, n, n, k}, [=] GPUCONFORM_HOST_DEVICE(Index, Range rows, Range columns) {
    const auto isLeftOut = [&](Index i, Index j) { return fill == Fill::kUpper ? i > j : i < j; };
    if (isLeftOut(rows.first, columns.first)) return;
    Tile<T> tile(rows, columns);
    for (Index l = 0; l < k; ++l) tile.add(&a(0, l), a.rowStride, &a(0, l), a.rowStride);
    tile.forEach([&](Index i, Index j, T sum) {
      if (isLeftOut(i, j)) return;
      const T value = scaling.scaled(sum, c.positionOf(i, j));
      scaling.output.set(c.positionOf(i, j), value);
      if (fill == Fill::kFull) scaling.output.set(c.positionOf(j, i), value);
    });
  });
}

}  // namespace gpuconform::thrust_kernels
