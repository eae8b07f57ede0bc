#pragma once

#include <string>

#include "gpuconform/ops/op.h"

namespace gpuconform {

/// C = alpha * op(A) * op(A)' + beta * C, column-major. op(A) is n x k, so trans=t gives A'A.
struct Syrk : SumOp {
  static constexpr std::string_view kName = "syrk";
  static constexpr int kOperands = 2;

  template <class T, class Out = T>
  struct Pointers {
    const T* a;
    Out* c;
  };

  Index n = kUnset;
  Index k = kUnset;
  Trans trans = Trans::kN;
  Fill fill = Fill::kFull;
  Index ldPad = 0;
  Index offset = 0;
  double density = 1;
  std::string a, c;

  [[nodiscard]] bool transposesA() const { return trans == Trans::kT; }
  [[nodiscard]] Index lda() const { return leadingDimension(transposesA() ? k : n, ldPad); }
  [[nodiscard]] Index ldc() const { return leadingDimension(n, ldPad); }
  [[nodiscard]] Index sumLength() const { return k; }
  [[nodiscard]] static bool isSelfProduct() { return true; }

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
