#pragma once

#include <vector>

#include "kernels/cudnn/common.h"

namespace gpuconform::cudnn {

inline std::vector<int> narrowed(const Indices& values) {
  std::vector<int> result(values.size());
  std::ranges::transform(values, result.begin(), narrow<int>);
  return result;
}

inline Owned<cudnnTensorDescriptor_t> describeImages(Precision type, const Layout& layout) {
  auto tensor = own<cudnnTensorDescriptor_t>([](auto* made) { check(cudnnCreateTensorDescriptor(made)); },
                                             cudnnDestroyTensorDescriptor);
  check(cudnnSetTensorNdDescriptor(tensor.get(), dataTypeOf(type), layout.rank(), narrowed(layout.shape).data(),
                                   narrowed(layout.strides).data()));
  return tensor;
}

}  // namespace gpuconform::cudnn
