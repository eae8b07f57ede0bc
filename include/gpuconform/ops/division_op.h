#pragma once

#include <string>

#include "gpuconform/ops/op.h"

namespace gpuconform {

/// Whose definition of modulus and quotient applies: Python's, C's, or x - floor(x / y) * y.
enum class Rule : std::uint8_t { kFloor, kTrunc, kNaive };
inline Names namesOf(Rule /*tag*/) { return {"floor", "trunc", "naive"}; }

/// Which operand is one value for all elements.
enum class Scalar : std::uint8_t { kNone, kLeft, kRight };
inline Names namesOf(Scalar /*tag*/) { return {"none", "left", "right"}; }

/// An op that divides x by y, element by element.
struct DivisionOp : Op {
  static constexpr int kOperands = 3;
  static inline const Names kThresholdKeys = {"ulp"};

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    const T* y;
    Out* result;
  };

  Rule rule = Rule::kFloor;
  Index count = kUnset;
  Scalar scalar = Scalar::kNone;
  Index offset = 0;
  std::string x, y;

  /// Element i takes x[i * xStep()] and y[i * yStep()].
  [[nodiscard]] Index xStep() const { return scalar == Scalar::kLeft ? 0 : 1; }
  [[nodiscard]] Index yStep() const { return scalar == Scalar::kRight ? 0 : 1; }

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
