#pragma once

#include <string>

#include "gpuconform/ops/convolution.h"
#include "gpuconform/ops/epilogue.h"

namespace gpuconform {

/// y = activation(alpha * (the convolution of x with the filter) + beta * y + bias).
struct ConvForward : Convolution {
  static constexpr std::string_view kName = "conv_forward";
  static inline const Names kThresholdKeys = {"gelu"};

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    const T* filter;
    Out* y;
  };

  BiasAxis biasAxis = BiasAxis::kNone;
  Activation activation = Activation::kNone;
  std::string x, filter, y, bias;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): see Op
  [[nodiscard]] Features features() const;
  [[nodiscard]] Index sumLength() const;

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): see Op
  void check() const;
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
