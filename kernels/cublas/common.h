#pragma once

#include <cublas_v2.h>

#include <map>

#include "gpuconform/kernels/cuda/status.h"
#include "gpuconform/worker/call.h"

namespace gpuconform {

inline void check(cublasStatus_t status, std::source_location where = std::source_location::current()) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  Failure failure = Failure::kError;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) failure = Failure::kUnsupported;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) failure = Failure::kOutOfMemory;
  throwFailure(failure, cublasGetStatusName(status), where);
}

/// For sums in this type.
inline cublasComputeType_t computeTypeOf(Precision sums) {
  static const std::map<Precision, cublasComputeType_t> kTypes = {{Precision::kFloat, CUBLAS_COMPUTE_32F},
                                                                  {Precision::kDouble, CUBLAS_COMPUTE_64F},
                                                                  {Precision::kHalf, CUBLAS_COMPUTE_16F},
                                                                  {Precision::kInt32, CUBLAS_COMPUTE_32I}};
  return kTypes.at(sums);
}

/// As much as the library takes by itself on Hopper.
inline constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;

/// The stream comes first, since setting it takes the workspace away.
template <class Op>
void giveStreamAndWorkspace(cublasHandle_t handle, const UntypedCall<Op>& call) {
  constexpr std::size_t kLeastBytes = std::size_t{16} << 10;  // by the manual
  const std::size_t bytes = call.frame().isWorkspaceTight ? kLeastBytes : kWorkspaceBytes;
  check(cublasSetStream(handle, streamOf(call)));
  check(cublasSetWorkspace(handle, call.workspace(bytes), bytes));
}

inline cublasOperation_t cublasOperation(bool transposes) { return transposes ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace gpuconform
