#include <algorithm>

#include "gpuconform/reference/eigen_views.h"
#include "gpuconform/reference/ops.h"
#include "gpuconform/reference/sparse_views.h"

namespace gpuconform {

Array multiply(const Spmm& op, const Factors& factors) {
  const Array a = logicalA(op, factors.left);
  Array product(a.precision(), blasLayout(op.m, op.n, op.isRowMajor(), 0, 0));
  withType(a.precision(), [&]<class T>(T) {
    if (op.isRowMajor()) {
      matrixView<T, Eigen::RowMajor>(product).noalias() = csrView<T>(a) * matrixView<T, Eigen::RowMajor>(factors.right);
    } else {
      matrixView<T, Eigen::ColMajor>(product).noalias() = csrView<T>(a) * matrixView<T, Eigen::ColMajor>(factors.right);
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
  return [a = logicalA(op, factors.left), elementOfB, nonfiniteInColumn](const Indices& coordinates, Sum& sum) {
    const CsrPattern& pattern = *a.pattern();
    for (Index entry = pattern.indptr[coordinates[0]]; entry < pattern.indptr[coordinates[0] + 1]; ++entry) {
      sum.terms.push_back({a[entry], elementOfB(pattern.indices[entry], coordinates[1])});
    }
    const Index met = std::ranges::count_if(sum.terms, [](const Term& term) { return !std::isfinite(term.right); });
    sum.mayBeNan = met < nonfiniteInColumn[coordinates[1]];
  };
}

}  // namespace gpuconform
