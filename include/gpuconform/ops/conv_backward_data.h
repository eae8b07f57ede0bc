#pragma once

#include <string>

#include "gpuconform/ops/convolution.h"

namespace gpuconform {

/// dx = alpha * (the gradient of a convolution with respect to its images) + beta * dx. The gradient is 0 at the
/// positions that a stride skips.
struct ConvBackwardData : Convolution {
  static constexpr std::string_view kName = "conv_backward_data";

  template <class T, class Out = T>
  struct Pointers {
    const T* dy;
    const T* filter;
    Out* dx;
  };

  std::string dy, filter, dx;

  [[nodiscard]] Index sumLength() const;

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
