#pragma once

#include <cmath>

#include "gpuconform/ops/unary.h"

namespace gpuconform::thrust_kernels {

template <class T>
GPUCONFORM_HOST_DEVICE T geluByTanh(T x) {
  const auto rootOfTwoOverPi = static_cast<T>(0.7978845608028654);
  return x / 2 * (1 + std::tanh(rootOfTwoOverPi * (x + static_cast<T>(0.044715) * x * x * x)));
}

template <class T>
GPUCONFORM_HOST_DEVICE T applyUnary(UnaryFunction fn, T x) {
  const auto rootOfAHalf = static_cast<T>(0.70710678118654752);
  switch (fn) {
    case UnaryFunction::kExp:
      return std::exp(x);
    case UnaryFunction::kExpm1:
      return std::expm1(x);
    case UnaryFunction::kLog:
      return std::log(x);
    case UnaryFunction::kLog1p:
      return std::log1p(x);
    case UnaryFunction::kSin:
      return std::sin(x);
    case UnaryFunction::kCos:
      return std::cos(x);
    case UnaryFunction::kTanh:
      return std::tanh(x);
    case UnaryFunction::kErf:
      return std::erf(x);
    case UnaryFunction::kSqrt:
      return std::sqrt(x);
    case UnaryFunction::kRsqrt:
      return 1 / std::sqrt(x);
    case UnaryFunction::kSigmoid:
      return 1 / (1 + std::exp(-x));
    case UnaryFunction::kSilu:
      return x / (1 + std::exp(-x));
    case UnaryFunction::kGelu:
      return x / 2 * (1 + std::erf(x * rootOfAHalf));
    case UnaryFunction::kGeluTanh:
      return geluByTanh(x);
    case UnaryFunction::kRelu:
      return x < 0 ? 0 : x;
    default:
      return x > 0 ? 1 : (x < 0 ? -1 : x);
  }
}

}  // namespace gpuconform::thrust_kernels
