#pragma once

#include <Eigen/SparseCore>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/sparse_op.h"

namespace gpuconform {

template <class T>
using CsrMatrix = Eigen::SparseMatrix<T, Eigen::RowMajor, CsrIndex>;

/// Some rows of a CSR matrix.
template <class T>
Eigen::Map<const CsrMatrix<T>> csrView(const Array& matrix, Index firstRow, Index rows) {
  const CsrPattern& pattern = *matrix.pattern();
  const CsrIndex* indptr = &pattern.indptr[firstRow];
  return {rows, pattern.columns, indptr[rows] - indptr[0], indptr, pattern.indices.data(), matrix.storage<T>()};
}

/// op(A), from A as it is stored.
inline Array logicalA(const SparseOp& op, const Array& stored) {
  return op.transposesA() ? gatherEntries(stored, transpose(*stored.pattern())) : stored;
}

}  // namespace gpuconform
