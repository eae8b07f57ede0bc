#pragma once

#include <string>

#include "gpuconform/ops/sparse_op.h"

namespace gpuconform {

/// C = alpha * op(A) * B, all in CSR. B is k x n. With self=true and trans=t, B holds the same matrix as A: X'X.
struct Spgemm : SparseOp {
  static constexpr std::string_view kName = "spgemm";
  static constexpr int kOperands = 3;
  static constexpr double kWorkspaceFactor = 32;  ///< it may keep every term

  template <class T, class Out = T>
  struct Pointers {
    CsrView<T> a;
    CsrView<T> b;
    CsrOutput<Out> c;
  };

  Index n = kUnset;
  bool self = false;
  Columns bColumns = Columns::kSorted;
  std::string b;

  [[nodiscard]] bool isSelfProduct() const { return self; }

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;  // NOLINT(bugprone-derived-method-shadowing-base-method): ops dispatch statically
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
