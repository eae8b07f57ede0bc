#pragma once

#include "kernels/thrust/csr.h"
#include "kernels/thrust/tile.h"

namespace gpuconform::thrust_kernels {

template <class T>
void spmm(const Call<Spmm, T>& call) {
  const Spmm& op = call.op;
  const CsrView<T> a = logicalA(call);
  const auto b = columnMajor(call.b, op.ldb(), op.isRowMajor());
  const Strides c = columnMajor(op.ldc(), op.isRowMajor());
  const Scaling<T> scaling = scalingOf(call);
  // Each row of C is a product of its own, of B's transpose and a row of A.
  launchTiles({op.m, op.n, 1, meanRowLength(a)}, [=] GPUCONFORM_HOST_DEVICE(Index i, Range columns, Range one) {
    Tile<T> tile(columns, one);
    for (Index entry = a.indptr[i]; entry < a.indptr[i + 1]; ++entry) {
      tile.add(&b(a.indices[entry], 0), b.columnStride, &a.data[entry], 0);
    }
    tile.forEach([&](Index j, Index, T sum) { scaling.store(sum, c.positionOf(i, j)); });
  });
}

}  // namespace gpuconform::thrust_kernels
