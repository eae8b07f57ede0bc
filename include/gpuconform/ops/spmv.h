#pragma once

#include <string>

#include "gpuconform/ops/sparse_op.h"

namespace gpuconform {

/// y = alpha * op(A) * x + beta * y, with A in CSR.
struct Spmv : SparseOp {
  static constexpr std::string_view kName = "spmv";
  static constexpr int kOperands = 3;

  template <class T, class Out = T>
  struct Pointers {
    CsrView<T> a;
    const T* x;
    Out* y;
  };

  Index offset = 0;
  std::string x, y;

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
