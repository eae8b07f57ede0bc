#pragma once

#include "src/doctor/cuda/gpu.h"

struct cublasContext;  // NOLINT(readability-identifier-naming)

namespace gpuconform::doctor {

/// cuBLAS on the current device. Its handle lasts as long as the process.
class Blas {
 public:
  /// Whether cuBLAS loads, in the right major version.
  static bool isInstalled();

  Blas();

  /// Starts c = a · b, of floats or doubles, for m × k and k × n matrices in column-major order.
  void multiply(Pattern::Kind kind, int m, int n, int k, const Buffer& a, const Buffer& b, const Buffer& c) const;

 private:
  cublasContext* handle_ = nullptr;
};

}  // namespace gpuconform::doctor
