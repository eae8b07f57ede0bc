#pragma once

#include <cudnn.h>

#include "kernels/cudnn/common.h"

namespace gpuconform::cudnn {

/// Throws an error, and never Unsupported, if cuDNN is incomplete or does not work here.
Owned<cudnnHandle_t> createHandle();

inline cudnnHandle_t handle() {
  thread_local const auto owned = createHandle();
  return owned.get();
}

/// With the stream of the call.
template <class Call>
cudnnHandle_t handleFor(const Call& call) {
  check(cudnnSetStream(handle(), streamOf(call)));
  return handle();
}

}  // namespace gpuconform::cudnn
