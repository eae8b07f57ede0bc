#include "gpuconform/ops/csr.h"

#include <algorithm>
#include <numeric>

namespace gpuconform {

Index CsrPattern::rowOf(Index entry) const { return std::ranges::upper_bound(indptr, entry) - indptr.begin() - 1; }

Regrouped groupByRow(Index rows, Index columns, const std::vector<CsrIndex>& rowOfEntry,
                     const std::vector<CsrIndex>& columnOfEntry) {
  const std::size_t entries = rowOfEntry.size();
  Regrouped grouped{{rows, columns, std::vector<CsrIndex>(rows + 1), std::vector<CsrIndex>(entries)},
                    std::vector<CsrIndex>(entries)};
  std::vector<CsrIndex>& indptr = grouped.pattern.indptr;
  for (const CsrIndex row : rowOfEntry) ++indptr[row + 1];
  std::partial_sum(indptr.begin(), indptr.end(), indptr.begin());
  std::vector<CsrIndex> next = indptr;
  for (std::size_t entry = 0; entry < entries; ++entry) {
    const CsrIndex place = next[rowOfEntry[entry]]++;
    grouped.pattern.indices[place] = columnOfEntry[entry];
    grouped.origin[place] = static_cast<CsrIndex>(entry);
  }
  return grouped;
}

Regrouped transpose(const CsrPattern& pattern) {
  std::vector<CsrIndex> rowOfEntry(pattern.indices.size());
  for (CsrIndex row = 0; row < pattern.rows; ++row) {
    std::fill(rowOfEntry.begin() + pattern.indptr[row], rowOfEntry.begin() + pattern.indptr[row + 1], row);
  }
  return groupByRow(pattern.columns, pattern.rows, pattern.indices, rowOfEntry);
}

}  // namespace gpuconform
