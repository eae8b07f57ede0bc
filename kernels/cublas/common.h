#pragma once

#include <cublas_v2.h>

#include "gpuconform/kernels/cuda/status.h"

namespace gpuconform {

inline void check(cublasStatus_t status, std::source_location where = std::source_location::current()) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  Failure failure = Failure::kError;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) failure = Failure::kUnsupported;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) failure = Failure::kOutOfMemory;
  throwFailure(failure, cublasGetStatusName(status), where);
}

inline cublasOperation_t cublasOperation(bool transposes) { return transposes ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace gpuconform
