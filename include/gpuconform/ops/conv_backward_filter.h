#pragma once

#include <string>

#include "gpuconform/ops/convolution.h"

namespace gpuconform {

/// dw = alpha * (the gradient of a convolution with respect to its filter) + beta * dw.
/// It converts to a Convolution, and is not derived from one, since {.n = 2} cannot name the member of a base.
struct ConvBackwardFilter : SumOp {
  static constexpr std::string_view kName = "conv_backward_filter";
  static constexpr int kOperands = Convolution::kOperands;
  static constexpr double kWorkspaceFactor = Convolution::kWorkspaceFactor;

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    const T* dy;
    Out* dw;
  };

  Index n = kUnset;
  Index c = kUnset;
  Index d = 1;
  Index h = kUnset;
  Index w = kUnset;
  Index k = kUnset;
  Index t = 1;
  Index r = kUnset;
  Index s = kUnset;
  Indices stride = {1};
  Indices pad = {0};
  Indices dilation = {1};
  Index groups = 1;
  ImageLayout layout = ImageLayout::kNchw;
  bool flip = false;
  Index offset = 0;
  std::string x, dy, dw;

  operator Convolution() const;  // NOLINT(*-explicit-constructor): it stands in for a base

  [[nodiscard]] int spatialRank() const { return Convolution(*this).spatialRank(); }
  [[nodiscard]] std::array<ConvAxis, 3> axes() const { return Convolution(*this).axes(); }
  [[nodiscard]] Index sumLength() const;

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const { Convolution(*this).check(); }
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
