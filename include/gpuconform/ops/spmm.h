#pragma once

#include <string>

#include "gpuconform/ops/sparse_op.h"

namespace gpuconform {

/// C = alpha * op(A) * B + beta * C, with A in CSR. B is k x n; it and C are dense, in one layout.
struct Spmm : SparseOp {
  static constexpr std::string_view kName = "spmm";
  static constexpr int kOperands = 3;

  template <class T, class Out = T>
  struct Pointers {
    CsrView<T> a;
    const T* b;
    Out* c;
  };

  Index n = kUnset;
  MatrixLayout layout = MatrixLayout::kCol;
  Index ldPad = 0;
  Index offset = 0;
  std::string b, c;

  [[nodiscard]] bool isRowMajor() const { return layout == MatrixLayout::kRow; }
  [[nodiscard]] Index ldb() const { return leadingDimension(isRowMajor() ? n : k, ldPad); }
  [[nodiscard]] Index ldc() const { return leadingDimension(isRowMajor() ? n : m, ldPad); }

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
