#pragma once

#include "gpuconform/ops/row_op.h"

namespace gpuconform {

/// An op that divides each row by its size, and multiplies it by a packed vector of n weights.
struct NormOp : MatrixOp {
  double eps = 1e-5;
  std::string weight;

  [[nodiscard]] Index sumLength() const { return n; }
  [[nodiscard]] static std::vector<Family> families();

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): see Op
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;

 protected:
  [[nodiscard]] Operand vector(std::string_view name, const std::string& source) const;
};

/// y = (x - mean) / sqrt(variance + eps) * weight + bias. The variance divides by n.
struct LayerNorm : NormOp {
  static constexpr std::string_view kName = "layer_norm";
  static constexpr int kOperands = 4;

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    const T* weight;
    const T* bias;
    Out* y;
  };

  std::string bias;

  Fields fields() { return matrixFields({{"eps", eps}}, {{"weight", weight}, {"bias", bias}}); }
  [[nodiscard]] Operands operands() const;
};

/// y = x / sqrt(mean of x^2 + eps) * weight.
struct RmsNorm : NormOp {
  static constexpr std::string_view kName = "rms_norm";
  static constexpr int kOperands = 3;

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    const T* weight;
    Out* y;
  };

  Fields fields() { return matrixFields({{"eps", eps}}, {{"weight", weight}}); }
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
