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

// Column-major, with duplicates added up. The rows of the CSR matrix become its columns.
Array denseTransposeOf(const Array& matrix) {
  const CsrPattern& pattern = *matrix.pattern();
  Array dense(Precision::kFloat, blasLayout(pattern.columns, pattern.rows, false, 0, 0));
  const auto spreadRows = [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      float* values = dense.storage<float>() + row * pattern.columns;
      std::fill_n(values, pattern.columns, 0.0F);
      for (Index entry = pattern.indptr[row]; entry < pattern.indptr[row + 1]; ++entry) {
        values[pattern.indices[entry]] += matrix.storage<float>()[entry];
      }
    }
  };
  forEachBlock(pattern.rows, spreadRows, partsOf(kBlockSize, pattern.columns));
  return dense;
}

// A dense product takes about a fortieth of the time per term, but memory for every element.
bool isFasterDense(const Spgemm& op, const Factors& factors) {
  constexpr Index kMostElements = Index{1} << 24;
  if (std::min({op.m, op.n, op.k}) < 32 || std::max({op.m * op.k, op.k * op.n, op.m * op.n}) > kMostElements)
    return false;
  return 40 * factors.left.size() * factors.right.size() > op.m * op.k * op.k * op.n;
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

std::optional<Array> multiplyAsDense(const Spgemm& op, const Factors& factors, const Array& result) {
  if (!isFasterDense(op, factors)) return std::nullopt;
  // The transpose of the product, so that each of its rows lies together.
  Gemm gemm;
  gemm.m = op.n;
  gemm.n = op.m;
  gemm.k = op.k;
  const Array a = denseTransposeOf(factors.left);
  const Array dense =
      multiply(gemm, {denseTransposeOf(factors.right), op.transposesA() ? a.viewedAs(a.layout().transposed()) : a});
  Array product = result.blank(Precision::kFloat);
  const CsrPattern& pattern = *result.pattern();
  const auto pickRows = [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      for (Index entry = pattern.indptr[row]; entry < pattern.indptr[row + 1]; ++entry) {
        product.storage<float>()[entry] = dense.storage<float>()[row * op.n + pattern.indices[entry]];
      }
    }
  };
  forEachBlock(op.m, pickRows, partsOf(kBlockSize, op.n));
  return product;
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
