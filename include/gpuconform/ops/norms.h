#pragma once

#include "gpuconform/ops/row_op.h"

namespace gpuconform {

/// An op that divides each row by its size, and multiplies it by a packed vector of n weights.
struct NormOp : MatrixOp {
  double eps = 1e-5;
  Precision weightType = kImpliedType;  ///< and that of the bias; mixed precision keeps both in float
  std::string weight;

  [[nodiscard]] Precision typeOfWeights() const { return weightType == kImpliedType ? precision : weightType; }
  [[nodiscard]] Index sumLength() const { return n; }
  [[nodiscard]] static std::vector<Family> families();

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): see Op
  [[nodiscard]] Features features() const {
    return Op::features().set(Feature::kWeightType, typeOfWeights() != precision);
  }
  void adopt(std::string_view operand, const Indices& shape);
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
  void check() const;

 protected:
  Fields normFields(std::initializer_list<Field> vectors);

  /// x, `vectors` by their names and sources, and the output.
  [[nodiscard]] Operands normOperands(std::initializer_list<std::pair<std::string_view, std::string>> vectors) const;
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

  Fields fields() { return normFields({{"weight", weight}, {"bias", bias}}); }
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

  Fields fields() { return normFields({{"weight", weight}}); }
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
