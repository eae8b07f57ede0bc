#include <algorithm>
#include <span>

#include "gpuconform/reference/ops.h"
#include "gpuconform/reference/sparse_views.h"

namespace gpuconform {
namespace {

// Transposing sorts the rows of the result.
Array transposed(const Array& matrix) { return gatherEntries(matrix, transpose(*matrix.pattern())); }

std::span<const CsrIndex> columnsOfRow(const CsrPattern& pattern, Index row) {
  return {pattern.indices.begin() + pattern.indptr[row], pattern.indices.begin() + pattern.indptr[row + 1]};
}

}  // namespace

// Eigen's plain sparse product keeps entries that cancel, so the pattern does not depend on the values.
Array multiply(const Spgemm& op, const Factors& factors) {
  const Array a = logicalA(op, factors.left);
  return withType(a.precision(), [&]<class T>(T) {
    CsrMatrix<T> c = csrView<T>(a) * csrView<T>(factors.right);
    c.makeCompressed();
    Array product(a.precision(),
                  std::make_shared<CsrPattern>(CsrPattern{op.m,
                                                          op.n,
                                                          {c.outerIndexPtr(), c.outerIndexPtr() + op.m + 1},
                                                          {c.innerIndexPtr(), c.innerIndexPtr() + c.nonZeros()}}));
    std::copy_n(c.valuePtr(), c.nonZeros(), product.storage<T>());
    return product;
  });
}

TermSource termSource(const Spgemm& op, const Factors& factors) {
  return [a = logicalA(op, factors.left), bByColumn = transposed(factors.right)](const Indices& at, Sum& sum) {
    const auto row = columnsOfRow(*a.pattern(), at[0]);
    const auto column = columnsOfRow(*bByColumn.pattern(), at[1]);
    const Index rowStart = a.pattern()->indptr[at[0]];
    const Index columnStart = bByColumn.pattern()->indptr[at[1]];
    std::vector<bool> isMatched(column.size());
    for (Index i = 0; i < std::ssize(row); ++i) {
      const auto [first, last] = std::equal_range(column.begin(), column.end(), row[i]);
      if (first == last) sum.meetImplicitZero(a[rowStart + i]);
      for (Index j = first - column.begin(); j < last - column.begin(); ++j) {
        sum.terms.push_back({a[rowStart + i], bByColumn[columnStart + j]});
        isMatched[j] = true;
      }
    }
    for (Index j = 0; j < std::ssize(column); ++j) {
      if (!isMatched[j]) sum.meetImplicitZero(bByColumn[columnStart + j]);
    }
  };
}

}  // namespace gpuconform
