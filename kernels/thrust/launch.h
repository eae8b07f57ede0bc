#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "gpuconform/worker/subjects.h"
#include "kernels/thrust/loading.h"

// The kernels in this folder are built twice: by nvcc for the GPU, and for Thrust's OpenMP back end.
#ifdef __CUDACC__
#define GPUCONFORM_KERNEL __host__ __device__
#else
#define GPUCONFORM_KERNEL
#endif

namespace gpuconform::thrust_kernels {

#ifdef __CUDACC__
inline constexpr bool kOnGpu = true;
#else
inline constexpr bool kOnGpu = false;
#endif

/// Calls `kernel(i)` for every i below `calls`. Together they compute `count` elements of about `termsEach` terms.
template <class Kernel>
void launch(Index count, Index termsEach, Index calls, Kernel kernel) {
  if (const auto why = whyKernelsCannotLoad()) throw Unsupported(*why);
  // These are plain loops; beyond this they would pass for a hang.
  const double terms = static_cast<double>(count) * static_cast<double>(termsEach);
  if (terms > (kOnGpu ? 5e11 : 4e9) || (kOnGpu && termsEach > 1'000'000)) {
    throw Unsupported("too large for a kernel with one plain loop per element");
  }
  const thrust::counting_iterator<Index> first(0);
  if constexpr (!kOnGpu) {
    if (terms < 50'000 && count < 50'000) {
      thrust::for_each_n(thrust::seq, first, calls, kernel);
      return;
    }
  }
  thrust::for_each_n(thrust::device, first, calls, kernel);
}

/// With one call for each element.
template <class Kernel>
void launch(Index count, Index termsEach, Kernel kernel) {
  launch(count, termsEach, count, kernel);
}

/// Stores alpha * sum + beta * (the old value), which is not read if beta is 0.
template <class T>
struct Scaling {
  T alpha;
  T beta;

  GPUCONFORM_KERNEL void store(T sum, T& output) const {
    output = beta == 0 ? alpha * sum : alpha * sum + beta * output;
  }
};

template <class Op, class T>
Scaling<T> scalingOf(const Call<Op, T>& call) {
  return {call.alpha(), call.beta()};
}

/// A matrix with any strides.
template <class T>
struct Strided {
  T* data;
  Index rowStride;
  Index columnStride;

  GPUCONFORM_KERNEL T& operator()(Index row, Index column) const {
    return data[row * rowStride + column * columnStride];
  }
};

template <class T>
Strided<T> columnMajor(T* data, Index leadingDimension, bool transposed = false) {
  return {data, transposed ? leadingDimension : 1, transposed ? 1 : leadingDimension};
}

}  // namespace gpuconform::thrust_kernels
