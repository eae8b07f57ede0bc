#include <algorithm>

#include "reference/ops.h"
#include "reference/sparse_views.h"
#include "src/support/parallel.h"

namespace gpuconform {
namespace {

// Some rows and columns of a dense matrix that is stored in `kOrder`.
template <class T, int kOrder>
auto denseView(const Array& array, Index firstRow, Index rows, Index firstColumn, Index columns) {
  const Layout& layout = array.layout();
  return Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, kOrder>, 0, Eigen::OuterStride<>>(
      array.storage<T>() + layout.offset + firstRow * layout.strides[0] + firstColumn * layout.strides[1], rows,
      columns, Eigen::OuterStride<>(layout.strides[kOrder == Eigen::ColMajor ? 1 : 0]));
}

// No sum is split, so the tiles do not change the result.
template <class T, int kOrder>
void multiplyTiles(const Spmm& op, const Array& a, const Array& b, const Array& product) {
  constexpr Index kProductsPerTask = Index{1} << 17;
  const Index perColumn = a.size() + op.m;
  // The columns of b that a tile reads should stay in the cache.
  const Index columns =
      std::min(op.n, std::max<Index>(kOrder == Eigen::RowMajor ? 256 : 8, kProductsPerTask / perColumn));
  const Index rows = partsOf(op.m, partsOf(perColumn * columns, kProductsPerTask));
  const Index rowParts = partsOf(op.m, rows);
  forEachTask(rowParts * partsOf(op.n, columns), [&](Index task) {
    const Index row = task % rowParts * rows;
    const Index column = task / rowParts * columns;
    const Index height = std::min(rows, op.m - row);
    const Index width = std::min(columns, op.n - column);
    denseView<T, kOrder>(product, row, height, column, width).noalias() =
        csrView<T>(a, row, height) * denseView<T, kOrder>(b, 0, op.k, column, width);
  });
}

}  // namespace

Array multiply(const Spmm& op, const Factors& factors) {
  Array product(factors.left.precision(), blasLayout(op.m, op.n, op.isRowMajor(), 0, 0));
  if (product.size() == 0) return product;
  const Array a = logicalA(op, factors.left);
  withType(a.precision(), [&]<class T>(T) {
    if (op.isRowMajor()) {
      multiplyTiles<T, Eigen::RowMajor>(op, a, factors.right, product);
    } else {
      multiplyTiles<T, Eigen::ColMajor>(op, a, factors.right, product);
    }
  });
  return product;
}

TermSource termSource(const Spmm& op, const Factors& factors) {
  const Layout& layout = factors.right.layout();
  const auto elementOfB = [b = factors.right, layout](Index row, Index column) {
    return b[layout.offset + row * layout.strides[0] + column * layout.strides[1]];
  };
  std::vector<Index> nonfiniteInColumn(op.n);
  for (Index column = 0; column < op.n; ++column) {
    for (Index row = 0; row < op.k; ++row) nonfiniteInColumn[column] += std::isfinite(elementOfB(row, column)) ? 0 : 1;
  }
  return [a = logicalA(op, factors.left), elementOfB, nonfiniteInColumn = std::move(nonfiniteInColumn)](
             const Indices& coordinates, Sum& sum) {
    const CsrPattern& pattern = *a.pattern();
    for (Index entry = pattern.indptr[coordinates[0]]; entry < pattern.indptr[coordinates[0] + 1]; ++entry) {
      sum.terms.push_back({a[entry], elementOfB(pattern.indices[entry], coordinates[1])});
    }
    const Index met = std::ranges::count_if(sum.terms, [](const Term& term) { return !std::isfinite(term.right); });
    sum.mayBeNan = met < nonfiniteInColumn[coordinates[1]];
  };
}

}  // namespace gpuconform
