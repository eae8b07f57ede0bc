#include "gpuconform/ops/csr.h"

#include <algorithm>
#include <numeric>

#include "src/support/storage.h"

namespace gpuconform {
namespace {

// A counting sort. `forEachEntry(place)` calls `place(entry, column)` for each entry, from the last to the first.
template <class ForEachEntry>
Regrouped regroup(Index rows, Index columns, const std::vector<CsrIndex>& rowOfEntry, ForEachEntry forEachEntry) {
  const std::size_t entries = rowOfEntry.size();
  Regrouped grouped{{rows, columns, zeros<CsrIndex>(rows + 1), zeros<CsrIndex>(entries)}, zeros<CsrIndex>(entries)};
  // Each holds the end of its row, and falls to its start as the row fills up.
  std::vector<CsrIndex>& indptr = grouped.pattern.indptr;
  for (const CsrIndex row : rowOfEntry) ++indptr[row];
  std::partial_sum(indptr.begin(), indptr.end(), indptr.begin());
  forEachEntry([&](Index entry, Index column) {
    const CsrIndex place = --indptr[rowOfEntry[entry]];
    grouped.pattern.indices[place] = static_cast<CsrIndex>(column);
    grouped.origin[place] = static_cast<CsrIndex>(entry);
  });
  return grouped;
}

}  // namespace

Index CsrPattern::rowOf(Index entry) const { return std::ranges::upper_bound(indptr, entry) - indptr.begin() - 1; }

Regrouped groupByRow(Index rows, Index columns, const std::vector<CsrIndex>& rowOfEntry,
                     const std::vector<CsrIndex>& columnOfEntry) {
  return regroup(rows, columns, rowOfEntry, [&](auto place) {
    for (Index entry = std::ssize(rowOfEntry) - 1; entry >= 0; --entry) place(entry, columnOfEntry[entry]);
  });
}

Regrouped transpose(const CsrPattern& pattern) {
  return regroup(pattern.columns, pattern.rows, pattern.indices, [&](auto place) {
    for (Index row = pattern.rows - 1; row >= 0; --row) {
      for (Index entry = pattern.indptr[row + 1] - 1; entry >= pattern.indptr[row]; --entry) place(entry, row);
    }
  });
}

}  // namespace gpuconform
