#pragma once

#include <thrust/binary_search.h>
#include <thrust/sort.h>

#include <new>

#include "gpuconform/worker/device.h"
#include "kernels/thrust/values.h"

namespace gpuconform::thrust_kernels {

/// op(A). A transpose is built in the workspace: a stable sort of the entries by column.
template <class Op, class T>
CsrView<T> logicalA(const Call<Op, T>& call) {
  const CsrView<T> a = call.a;
  if (!call.op.transposesA()) return a;
  auto* columns = call.template workspace<CsrIndex>(a.entries);
  auto* origin = call.template workspace<CsrIndex>(a.entries);
  launch(a.entries, 1, [=] GPUCONFORM_HOST_DEVICE(Index entry) {
    columns[entry] = a.indices[entry];
    origin[entry] = static_cast<CsrIndex>(entry);
  });
  try {
    thrust::stable_sort_by_key(policyFor(call.frame()), columns, columns + a.entries, origin);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory("too little device memory to sort the entries of A");
  }

  auto* indptr = call.template workspace<CsrIndex>(a.columns + 1);
  auto* indices = call.template workspace<CsrIndex>(a.entries);
  auto* data = call.template workspace<T>(a.entries);
  launch(a.columns + 1, 1, [=] GPUCONFORM_HOST_DEVICE(Index column) {
    indptr[column] =
        static_cast<CsrIndex>(thrust::lower_bound(thrust::seq, columns, columns + a.entries, column) - columns);
  });
  launch(a.entries, 1, [=] GPUCONFORM_HOST_DEVICE(Index entry) {
    const CsrIndex* nextRow = thrust::upper_bound(thrust::seq, a.indptr, a.indptr + a.rows + 1, origin[entry]);
    indices[entry] = static_cast<CsrIndex>(nextRow - a.indptr - 1);
    data[entry] = a.data[origin[entry]];
  });
  return {a.columns, a.rows, a.entries, indptr, indices, data};
}

template <class T>
Index meanRowLength(const CsrView<T>& matrix) {
  return matrix.entries / (matrix.rows + 1) + 1;
}

}  // namespace gpuconform::thrust_kernels
