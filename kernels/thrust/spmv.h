#pragma once

#include "kernels/thrust/csr.h"

namespace gpuconform::thrust_kernels {

template <class T>
void spmv(const Call<Spmv, T>& call) {
  const CsrView<T> a = logicalA(call);
  const T* x = call.x;
  const Scaling<T> scaling = scalingOf(call);
  launch(a.rows, meanRowLength(a), [=] GPUCONFORM_HOST_DEVICE(Index row) {
    T sum = 0;
    for (Index entry = a.indptr[row]; entry < a.indptr[row + 1]; ++entry) sum += a.data[entry] * x[a.indices[entry]];
    scaling.store(sum, row);
  });
}

}  // namespace gpuconform::thrust_kernels
