#pragma once

#include <Eigen/SparseCore>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/sparse_op.h"

namespace gpuconform {

template <class T>
using CsrMatrix = Eigen::SparseMatrix<T, Eigen::RowMajor, CsrIndex>;

template <class T>
Eigen::Map<const CsrMatrix<T>> csrView(const Array& matrix) {
  const CsrPattern& pattern = *matrix.pattern();
  return {pattern.rows,          pattern.columns,        pattern.entries(),
          pattern.indptr.data(), pattern.indices.data(), matrix.storage<T>()};
}

/// op(A), from A as it is stored.
inline Array logicalA(const SparseOp& op, const Array& stored) {
  return op.transposesA() ? gatherEntries(stored, transpose(*stored.pattern())) : stored;
}

}  // namespace gpuconform
