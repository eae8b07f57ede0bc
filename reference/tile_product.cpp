#include "reference/tile_product.h"

// This file is built once for each vector unit, with an Eigen namespace of its own. It must use no other inline
// function, because the linker would keep one copy for all. tests/core/shared_symbols.cmake checks that.

#define EIGEN_STACK_ALLOCATION_LIMIT 524288
#include <Eigen/Core>

namespace gpuconform {
namespace {

static_assert(EIGEN_STACK_ALLOCATION_LIMIT == kMostTileBytes);

template <class T, int kOrder>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, kOrder>;

template <class Plain, class T>
auto viewOf(const Matrices<T>& matrices, Index entry, Index rows, Index columns) {
  return Eigen::Map<Plain, 0, Eigen::OuterStride<>>(
      matrices.data + entry * matrices.entryStep, rows, columns,
      Eigen::OuterStride<>(Plain::IsRowMajor ? matrices.rowStep : matrices.columnStep));
}

template <int kLeftOrder, int kRightOrder, class T>
void multiplyInOrder(const TileProduct<T>& product) {
  const auto [batch, rows, columns, depth] = product.sizes;
  for (Index entry = 0; entry < batch; ++entry) {
    const auto left = viewOf<const Matrix<T, kLeftOrder>>(product.left, entry, rows, depth);
    const auto right = viewOf<const Matrix<T, kRightOrder>>(product.right, entry, depth, columns);
    auto result = viewOf<Matrix<T, Eigen::ColMajor>>(product.result, entry, rows, columns);
    if (product.adds) {
      result.noalias() += left * right;
    } else {
      result.noalias() = left * right;
    }
  }
}

// A single row without gaps is both, and Eigen vectorises its product only as row-major.
template <class T>
bool isColumnMajor(const Matrices<T>& matrices, Index rows) {
  return matrices.rowStep == 1 && (matrices.columnStep != 1 || rows != 1);
}

}  // namespace

template <VectorUnit kUnit, class T>
void multiplyWith(const TileProduct<T>& product) {
  using Eigen::ColMajor;
  using Eigen::RowMajor;
  const bool isRightColumnMajor = product.right.rowStep == 1;
  if (isColumnMajor(product.left, product.sizes.rows)) {
    isRightColumnMajor ? multiplyInOrder<ColMajor, ColMajor>(product) : multiplyInOrder<ColMajor, RowMajor>(product);
  } else {
    isRightColumnMajor ? multiplyInOrder<RowMajor, ColMajor>(product) : multiplyInOrder<RowMajor, RowMajor>(product);
  }
}

template void multiplyWith<VectorUnit::GPUCONFORM_VECTOR_UNIT>(const TileProduct<float>&);
template void multiplyWith<VectorUnit::GPUCONFORM_VECTOR_UNIT>(const TileProduct<double>&);

}  // namespace gpuconform
