#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "gpuconform/worker/subjects.h"
#include "kernels/thrust/loading.h"

// The kernels in this folder are built twice: by nvcc for the GPU, and for Thrust's OpenMP back end.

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

/// For Thrust's algorithms. Their own cudaFree would wait for the kernels of every other lane.
struct WorkspaceAllocator {
  using value_type = char;  // NOLINT(readability-identifier-naming): Thrust asks for it

  const CallFrame* frame;

  [[nodiscard]] char* allocate(std::size_t bytes) const { return static_cast<char*>(frame->allocateWorkspace(bytes)); }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}
};

/// On the host, several threads allocate at once, which the workspace does not allow.
inline auto policyFor([[maybe_unused]] const CallFrame& frame) {
  if constexpr (kOnGpu) {
    return thrust::device(WorkspaceAllocator{&frame});
  } else {
    return thrust::device;
  }
}

/// Takes the lowest digit off `number`.
GPUCONFORM_HOST_DEVICE inline Index takeDigit(Index& number, Index base) {
  if (base == 1) return 0;  // as most are, and a division takes longer than a short sum
  const Index digit = number % base;
  number /= base;
  return digit;
}

struct Strides {
  Index rowStride;
  Index columnStride;

  [[nodiscard]] GPUCONFORM_HOST_DEVICE Index positionOf(Index row, Index column) const {
    return row * rowStride + column * columnStride;
  }
};

/// A matrix with any strides.
template <class T>
struct Strided : Strides {
  T* data;

  GPUCONFORM_HOST_DEVICE T& operator()(Index row, Index column) const { return data[positionOf(row, column)]; }
};

inline Strides columnMajor(Index leadingDimension, bool transposed = false) {
  return {transposed ? leadingDimension : 1, transposed ? 1 : leadingDimension};
}

template <class T>
Strided<T> columnMajor(T* data, Index leadingDimension, bool transposed = false) {
  return {columnMajor(leadingDimension, transposed), data};
}

}  // namespace gpuconform::thrust_kernels
