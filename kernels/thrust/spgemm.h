#pragma once

#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/scan.h>

#include <algorithm>

#include "kernels/thrust/csr.h"

namespace gpuconform::thrust_kernels {

/// Gustavson's method. Each lane takes a run of rows, and keeps for every column the place where it last stored it.
/// Places only grow, so one before the start of the row means "not yet in this row".
template <class T>
struct Gustavson {
  CsrView<T> a;
  CsrView<T> b;
  Index lanes;
  CsrIndex* placeOfColumn;
  CsrIndex* indptr;
  CsrEntries<T> c;  ///< null while counting
  T alpha;

  GPUCONFORM_HOST_DEVICE void operator()(Index lane) const {
    CsrIndex* places = placeOfColumn + lane * b.columns;
    if (lane == 0) indptr[0] = 0;
    CsrIndex next = 0;
    for (Index row = lane * a.rows / lanes; row < (lane + 1) * a.rows / lanes; ++row) {
      const CsrIndex start = c.data == nullptr ? next : indptr[row];
      next = multiplyRow(row, places, start);
      if (c.data == nullptr) indptr[row + 1] = next - start;
      for (CsrIndex place = start; c.data != nullptr && place < next; ++place) c.data[place] *= alpha;
    }
  }

  GPUCONFORM_HOST_DEVICE CsrIndex multiplyRow(Index row, CsrIndex* places, CsrIndex start) const {
    CsrIndex next = start;
    for (Index left = a.indptr[row]; left < a.indptr[row + 1]; ++left) {
      for (Index right = b.indptr[a.indices[left]]; right < b.indptr[a.indices[left] + 1]; ++right) {
        CsrIndex& place = places[b.indices[right]];
        const bool isNew = place < start;
        if (isNew) place = next++;
        if (c.data == nullptr) continue;
        c.indices[place] = b.indices[right];
        c.data[place] = (isNew ? 0 : c.data[place]) + a.data[left] * b.data[right];
      }
    }
    return next;
  }
};

/// A kernel of its own, since a wide B leaves few lanes, and each would clear up to 2^31 places alone.
struct Forget {
  CsrIndex* places;

  GPUCONFORM_HOST_DEVICE void operator()(Index place) const { places[place] = -1; }
};

template <class T>
void spgemm(const Call<Spgemm, T>& call) {
  const CsrView<T> a = logicalA(call);
  const Index mostLanes = std::min<Index>(kOnGpu ? 16384 : 8, (Index{1} << 26) / (call.b.columns + 1));
  const Index lanes = std::max<Index>(1, std::min(a.rows, mostLanes));
  const Index termsEach = a.entries / lanes * meanRowLength(call.b);
  const Index placeCount = lanes * call.b.columns;
  auto* places = call.template workspace<CsrIndex>(placeCount);
  Gustavson<T> kernel{a, call.b, lanes, places, call.c.indptr, {}, call.alpha()};
  const auto multiplyRows = [&] {
    launch(placeCount, 0, Forget{places});
    launch(lanes, termsEach, kernel);
  };
  multiplyRows();
  thrust::inclusive_scan(policyFor(call.frame()), kernel.indptr, kernel.indptr + a.rows + 1, kernel.indptr);
  const Index entries = thrust::device_pointer_cast(kernel.indptr)[a.rows];
  const CsrEntries<void> result = call.output().allocateEntries(entries);
  const bool isWideOutput = call.output().template holds<T>();
  kernel.c = {result.indices, isWideOutput ? static_cast<T*>(result.data) : call.template workspace<T>(entries)};
  multiplyRows();
  if (!isWideOutput)
    launch(entries, 1, Convert<T>{{kernel.c.data, kPrecisionOf<T>}, {result.data, call.op.outputType()}});
}

}  // namespace gpuconform::thrust_kernels
