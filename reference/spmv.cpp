#include "reference/ops.h"

// A vector is a matrix of one column.

namespace gpuconform {
namespace {

Spmm asSpmm(const Spmv& op) {
  Spmm spmm;
  static_cast<SparseOp&>(spmm) = op;
  spmm.n = 1;
  return spmm;
}

Factors withColumn(const Spmv& op, const Factors& factors) {
  return {factors.left, factors.right.viewedAs(blasLayout(op.k, 1, false, 0, factors.right.layout().offset))};
}

}  // namespace

Array multiply(const Spmv& op, const Factors& factors) {
  return multiply(asSpmm(op), withColumn(op, factors)).viewedAs(Layout::rowMajor({op.m}));
}

TermSource termSource(const Spmv& op, const Factors& factors) {
  return [ofMatrix = termSource(asSpmm(op), withColumn(op, factors))](const Indices& coordinates, Sum& sum) {
    ofMatrix({coordinates[0], 0}, sum);
  };
}

}  // namespace gpuconform
