#include <algorithm>

#include "gpuconform/ops/parallel.h"
#include "gpuconform/reference/eigen_views.h"
#include "gpuconform/reference/ops.h"

namespace gpuconform {

Array multiply(const Gemm& op, const Factors& factors) {
  const Layout layout =
      op.batch == 1 ? Layout::packed({op.m, op.n}, {1, 0}) : Layout::packed({op.batch, op.m, op.n}, {0, 2, 1});
  Array product(factors.left.precision(), layout);
  if (product.size() == 0) return product;
  withType(product.precision(), [&]<class T>(T) {
    const auto multiplyEntries = [&](Index begin, Index end) {
      for (Index entry = begin; entry < end; ++entry) {
        withMatrixView<T>(factors.left, entry, [&](const auto& a) {
          withMatrixView<T>(factors.right, entry,
                            [&](const auto& b) { matrixView<T, Eigen::ColMajor>(product, entry).noalias() = a * b; });
        });
      }
    };
    forEachBlock(op.batch, multiplyEntries, 1024);
  });
  return product;
}

TermSource termSource(const Gemm& op, const Factors& factors) {
  return [k = op.k, factors](const Indices& coordinates, Sum& sum) {
    const Layout& a = factors.left.layout();
    const Layout& b = factors.right.layout();
    const int rows = a.rank() - 2;
    const Index batch = rows == 0 ? 0 : coordinates[0];
    const Index row = a.offset + batch * a.strides[0] + coordinates[rows] * a.strides[rows];
    const Index column = b.offset + batch * b.strides[0] + coordinates[rows + 1] * b.strides[rows + 1];
    sum.terms.resize(k);
    for (Index l = 0; l < k; ++l) {
      sum.terms[l] = {factors.left[row + l * a.strides[rows + 1]], factors.right[column + l * b.strides[rows]]};
    }
  };
}

}  // namespace gpuconform
