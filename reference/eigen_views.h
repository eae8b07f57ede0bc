#pragma once

#include <Eigen/Core>

#include "gpuconform/ops/array.h"

namespace gpuconform {

template <class T, int kOrder = Eigen::ColMajor>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, kOrder>;

/// Whether the last two axes of a layout form a column-major matrix.
inline bool isColumnMajor(const Layout& layout) {
  const int rows = layout.rank() - 2;
  return layout.strides[rows] == 1 && layout.strides[rows + 1] >= layout.shape[rows];
}

/// The matrix in the last two axes of `array`, at entry `batch` of its first axis.
template <class T, int kOrder>
auto matrixView(const Array& array, Index batch = 0) {
  const Layout& layout = array.layout();
  const int rows = layout.rank() - 2;
  return Eigen::Map<Matrix<T, kOrder>, 0, Eigen::OuterStride<>>(
      array.storage<T>() + layout.offset + batch * layout.strides[0], layout.shape[rows], layout.shape[rows + 1],
      Eigen::OuterStride<>(layout.strides[kOrder == Eigen::ColMajor ? rows + 1 : rows]));
}

/// Calls `function` with that matrix in whichever order it is stored.
template <class T, class Function>
void withMatrixView(const Array& array, Index batch, Function function) {
  if (isColumnMajor(array.layout())) {
    function(matrixView<T, Eigen::ColMajor>(array, batch));
  } else {
    function(matrixView<T, Eigen::RowMajor>(array, batch));
  }
}

}  // namespace gpuconform
