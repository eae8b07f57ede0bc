#pragma once

#include <string>

#include "gpuconform/ops/csr.h"
#include "gpuconform/ops/op.h"

namespace gpuconform {

/// An op whose left factor is a CSR matrix A. op(A) is m x k.
struct SparseOp : SumOp {
  Index m = kUnset;
  Index k = kUnset;
  Trans trans = Trans::kN;
  double density = 0.1;
  Pattern pattern = Pattern::kRandom;
  Columns columns = Columns::kSorted;
  std::string a;

  [[nodiscard]] bool transposesA() const { return trans == Trans::kT; }
  [[nodiscard]] Index sumLength() const { return k; }

  void check() const {
    checkSum();
    expectDensity(density);
  }

 protected:
  void adoptA(const Indices& shape) { adoptSizes(shape, {transposesA() ? &k : &m, transposesA() ? &m : &k}); }

  [[nodiscard]] Operand operandA() const {
    return csrOperand({"a", kLeftAxes, {{m, k}, {}}, a, transposesA(), density}, {pattern, columns});
  }
};

}  // namespace gpuconform
