#pragma once

#include <cudnn.h>

#include <algorithm>
#include <vector>

#include "gpuconform/kernels/cuda/status.h"
#include "gpuconform/kernels/library_call.h"

namespace gpuconform::cudnn {

inline void check(cudnnStatus_t status, std::source_location where = std::source_location::current()) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  Failure failure = Failure::kError;
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) failure = Failure::kUnsupported;
  if (status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED) failure = Failure::kOutOfMemory;
  throwFailure(failure, cudnnGetErrorString(status), where);
}

inline cudnnHandle_t handle() {
  static const auto owned = own<cudnnHandle_t>([](auto* made) { check(cudnnCreate(made)); }, cudnnDestroy);
  return owned.get();
}

template <class T>
inline constexpr cudnnDataType_t kDataType = pick<T>(CUDNN_DATA_FLOAT, CUDNN_DATA_DOUBLE);

inline cudnnConvolutionMode_t modeOf(const ConvBackwardFilter& op) {
  return op.flip ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION;
}

/// One member of each spatial axis that the convolution has.
inline Indices perAxis(const ConvBackwardFilter& op, Index ConvAxis::* member) {
  Indices values;
  for (int axis = 3 - op.spatialRank(); axis < 3; ++axis) values.push_back(op.axes()[axis].*member);
  return values;
}

/// For algorithms that may launch their kernels once for each group: beyond this many, they would pass for a hang.
inline void expectFewGroups(const ConvBackwardFilter& op) {
  if (op.groups > 100'000) throw Unsupported("too many groups for an algorithm that launches kernels for each");
}

/// Larger filters need longer transforms, which lose more bits.
inline Arithmetic winogradClass(const ConvBackwardFilter& op) {
  return std::max({op.t, op.r, op.s}) <= 3 ? Arithmetic::kWinograd3 : Arithmetic::kWinograd5;
}

}  // namespace gpuconform::cudnn
