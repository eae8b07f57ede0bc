#pragma once

#include <algorithm>
#include <vector>

#include "kernels/cuda/host_copy.h"
#include "kernels/thrust/thrust.h"

// What NVIDIA's libraries leave to their caller. Where our kernels cannot load, the host does it, so that the libraries
// are still tested.

namespace gpuconform {

/// Fills the upper triangle from the lower.
template <class T>
void completeSymmetric(const Call<Syrk, T>& call) {
  if (canLoadOwnKernels()) return mirrorLowerTriangle(call);
  const Index n = call.op.n, ldc = call.op.ldc();
  if (n == 0) return;
  std::vector<T> c = copyToHost(call.c, (n - 1) * ldc + n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < j; ++i) c[j * ldc + i] = c[i * ldc + j];
  }
  copyToDevice(c, call.c);
}

/// to[i] = from[i] + shift.
template <class From, class To>
void convertIndices(const From* from, To* to, Index count, int shift) {
  if (canLoadOwnKernels()) return shiftIndices(from, to, count, shift);
  std::vector<To> converted(count);
  std::ranges::transform(copyToHost(from, count), converted.begin(),
                         [shift](From index) { return static_cast<To>(index) + shift; });
  copyToDevice(converted, to);
}

}  // namespace gpuconform
