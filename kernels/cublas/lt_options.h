#pragma once

#include "gpuconform/worker/subjects.h"
#include "kernels/cublas/lt_matmul.h"

namespace gpuconform::cublaslt {

/// Over every algorithm, and the whole range of each of its settings.
Tuner<Gemm> tunerOf(const Gemm& op, Compute compute);

}  // namespace gpuconform::cublaslt
