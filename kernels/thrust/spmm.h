#pragma once

#include "gpuconform/kernels/thrust/csr.h"

namespace gpuconform::thrust_kernels {

template <class T>
void spmm(const Call<Spmm, T>& call) {
  const Spmm& op = call.op;
  const CsrView<T> a = logicalA(call);
  const auto b = columnMajor(call.b, op.ldb(), op.isRowMajor());
  const auto c = columnMajor(call.c, op.ldc(), op.isRowMajor());
  const Scaling<T> scaling = scalingOf(call);
  launch(op.m * op.n, meanRowLength(a), [=] GPUCONFORM_KERNEL(Index element) {
    const Index i = element % a.rows, j = element / a.rows;
    T sum = 0;
    for (Index entry = a.indptr[i]; entry < a.indptr[i + 1]; ++entry) sum += a.data[entry] * b(a.indices[entry], j);
    scaling.store(sum, c(i, j));
  });
}

}  // namespace gpuconform::thrust_kernels
