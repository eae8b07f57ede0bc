// The code under test. It knows nothing of gpuconform.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include <cstdint>

/// A matrix in device memory, with any strides.
template <class T>
struct Matrix {
  T* data;
  std::int64_t rowStride;
  std::int64_t columnStride;
};

/// C = alpha * A * B + beta * C + bias, in half, with sums in float.
struct HalfGemm {
  std::int64_t m, n, k;
  float alpha;
  Matrix<const __half> a, b;
  float beta;
  Matrix<__half> c;
  Matrix<const __half> bias;  ///< null for none; a stride of 0 repeats it
};

/// `roundsTwice` plants a fault that loose tolerances miss: the sum is rounded to half before the rest is added.
cudaError_t wmmaGemm(const HalfGemm& gemm, bool roundsTwice);
