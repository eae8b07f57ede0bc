#pragma once

#include "kernels/thrust/tile.h"

namespace gpuconform::thrust_kernels {

template <class T>
void syrk(const Call<Syrk, T>& call) {
  const Syrk& op = call.op;
  const auto a = columnMajor(call.a, op.lda(), op.transposesA());
  const auto c = columnMajor(call.c, op.ldc());
  const Index n = op.n, k = op.k;
  const Fill fill = op.fill;
  const Scaling<T> scaling = scalingOf(call);
  launchTiles({1, n, n, k}, [=] GPUCONFORM_KERNEL(Index, Range rows, Range columns) {
    const auto isLeftOut = [&](Index i, Index j) { return fill == Fill::kUpper ? i > j : i < j; };
    if (isLeftOut(rows.first, columns.first)) return;
    Tile<T> tile(rows, columns);
    for (Index l = 0; l < k; ++l) tile.add(&a(0, l), a.rowStride, &a(0, l), a.rowStride);
    tile.forEach([&](Index i, Index j, T sum) {
      if (isLeftOut(i, j)) return;
      scaling.store(sum, c(i, j));
      if (fill == Fill::kFull) c(j, i) = c(i, j);
    });
  });
}

}  // namespace gpuconform::thrust_kernels
