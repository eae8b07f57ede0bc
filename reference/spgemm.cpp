#include <algorithm>
#include <span>

#include "reference/ops.h"
#include "reference/sparse_views.h"
#include "src/support/parallel.h"
#include "src/support/storage.h"

namespace gpuconform {
namespace {

// Transposing sorts the rows of the result.
Array transposed(const Array& matrix) { return gatherEntries(matrix, transpose(*matrix.pattern())); }

std::span<const CsrIndex> columnsOfRow(const CsrPattern& pattern, Index row) {
  return {pattern.indices.begin() + pattern.indptr[row], pattern.indices.begin() + pattern.indptr[row + 1]};
}

// Eigen takes time for each column of b in every product, so a band of rows must have more work than that.
Index rowsPerBand(const Spgemm& op, const Array& a, const Array& b) {
  constexpr double kMostBands = 64;
  const double perEntry = 1 + static_cast<double>(b.size()) / static_cast<double>(std::max<Index>(op.k, 1));
  const double work = static_cast<double>(a.size()) * perEntry + static_cast<double>(op.m);
  const double bands = std::clamp(work / static_cast<double>(std::max(kBlockSize, 4 * op.n)), 1.0, kMostBands);
  return std::max<Index>(partsOf(op.m, static_cast<Index>(bands)), 1);
}

template <class T>
Array stacked(const Spgemm& op, const std::vector<CsrMatrix<T>>& bands, Index rows) {
  Indices firstEntries = {0};
  for (const CsrMatrix<T>& band : bands) firstEntries.push_back(firstEntries.back() + band.nonZeros());
  if (firstEntries.back() > kLargestCsrIndex) throw std::bad_alloc();  // as Eigen does within a band
  const auto pattern = std::make_shared<CsrPattern>(
      CsrPattern{op.m, op.n, zeros<CsrIndex>(op.m + 1), zeros<CsrIndex>(firstEntries.back())});
  Array whole(kPrecisionOf<T>, pattern);
  forEachTask(std::ssize(bands), [&](Index i) {
    const CsrMatrix<T>& band = bands[i];
    std::transform(band.outerIndexPtr() + 1, band.outerIndexPtr() + 1 + band.rows(), &pattern->indptr[i * rows + 1],
                   [&](CsrIndex end) { return static_cast<CsrIndex>(firstEntries[i] + end); });
    std::copy_n(band.innerIndexPtr(), band.nonZeros(), pattern->indices.begin() + firstEntries[i]);
    std::copy_n(band.valuePtr(), band.nonZeros(), whole.storage<T>() + firstEntries[i]);
  });
  return whole;
}

}  // namespace

// Eigen's plain sparse product keeps entries that cancel, so the pattern does not depend on the values.
Array multiply(const Spgemm& op, const Factors& factors) {
  const Array a = logicalA(op, factors.left);
  const Index rows = rowsPerBand(op, a, factors.right);
  return withType(a.precision(), [&]<class T>(T) {
    std::vector<CsrMatrix<T>> bands(partsOf(op.m, rows));
    forEachTask(std::ssize(bands), [&](Index i) {
      bands[i] = csrView<T>(a, i * rows, std::min(rows, op.m - i * rows)) * csrView<T>(factors.right, 0, op.k);
      bands[i].makeCompressed();
    });
    return stacked(op, bands, rows);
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
