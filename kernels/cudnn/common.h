#pragma once

#include <cudnn.h>

#include <algorithm>
#include <map>
#include <vector>

#include "gpuconform/kernels/cuda/status.h"
#include "kernels/library_call.h"

namespace gpuconform::cudnn {

/// Whether cuDNN turns down the case. It files a broken installation under "not supported" too.
inline bool isRefusal(cudnnStatus_t status) {
  switch (status) {
    case CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER:
    case CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDART:
    case CUDNN_STATUS_NOT_SUPPORTED_RUNTIME_PREREQUISITE_MISSING:
    case CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE:
      return false;
    default:
      return CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED;
  }
}

inline void check(cudnnStatus_t status, std::source_location where = std::source_location::current()) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  Failure failure = isRefusal(status) ? Failure::kUnsupported : Failure::kError;
  if (status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED) failure = Failure::kOutOfMemory;
  throwFailure(failure, cudnnGetErrorString(status), where);
}

inline cudnnDataType_t dataTypeOf(Precision precision) {
  static const std::map<Precision, cudnnDataType_t> kTypes = {{Precision::kFloat, CUDNN_DATA_FLOAT},
                                                              {Precision::kDouble, CUDNN_DATA_DOUBLE},
                                                              {Precision::kHalf, CUDNN_DATA_HALF},
                                                              {Precision::kBfloat16, CUDNN_DATA_BFLOAT16}};
  return kTypes.at(precision);
}

inline cudnnConvolutionMode_t modeOf(const Convolution& op) {
  return op.flip ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION;
}

/// One member of each spatial axis that the convolution has.
inline Indices perAxis(const Convolution& op, Index ConvAxis::* member) {
  Indices values;
  for (int axis = 3 - op.spatialRank(); axis < 3; ++axis) values.push_back(op.axes()[axis].*member);
  return values;
}

/// For algorithms that may launch their kernels once for each group: beyond this many, they would pass for a hang.
inline void expectFewGroups(const Convolution& op) {
  if (op.groups > 100'000) throw Unsupported("too many groups for an algorithm that launches kernels for each");
}

/// Larger filters need longer transforms, which lose more bits.
inline Arithmetic winogradClass(const Convolution& op, bool allowsTf32 = false) {
  const bool isShort = std::max({op.t, op.r, op.s}) <= 3;
  if (allowsTf32) return isShort ? Arithmetic::kWinograd3Tf32 : Arithmetic::kWinograd5Tf32;
  return isShort ? Arithmetic::kWinograd3 : Arithmetic::kWinograd5;
}

}  // namespace gpuconform::cudnn
