#pragma once

#include <string>

#include "gpuconform/ops/convolution.h"

namespace gpuconform {

/// dw = alpha * (the gradient of a convolution with respect to its filter) + beta * dw.
struct ConvBackwardFilter : Convolution {
  static constexpr std::string_view kName = "conv_backward_filter";

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    const T* dy;
    Out* dw;
  };

  std::string x, dy, dw;

  [[nodiscard]] Index sumLength() const;

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
