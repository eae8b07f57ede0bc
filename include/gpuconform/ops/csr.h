#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "gpuconform/ops/layout.h"

namespace gpuconform {

using CsrIndex = std::int32_t;
inline constexpr Index kLargestCsrIndex = std::numeric_limits<CsrIndex>::max() - 1;

/// Which entries a CSR matrix stores. Indices count from zero; the columns of a row may come in any order.
struct CsrPattern {
  Index rows = 0;
  Index columns = 0;
  std::vector<CsrIndex> indptr = {0};
  std::vector<CsrIndex> indices;

  [[nodiscard]] Index entries() const { return static_cast<Index>(indices.size()); }
  [[nodiscard]] Index rowOf(Index entry) const;
};

/// A pattern made from other entries, and for each of its entries, which of those it is.
struct Regrouped {
  CsrPattern pattern;
  std::vector<CsrIndex> origin;
};

/// Groups coordinates by row. Entries of one row keep their order.
Regrouped groupByRow(Index rows, Index columns, const std::vector<CsrIndex>& rowOfEntry,
                     const std::vector<CsrIndex>& columnOfEntry);
Regrouped transpose(const CsrPattern& pattern);

/// A CSR matrix as a subject gets it, in the memory of its device.
template <class T>
struct CsrView {
  Index rows;
  Index columns;
  Index entries;
  const CsrIndex* indptr;
  const CsrIndex* indices;
  const T* data;
};

template <class T>
struct CsrEntries {
  CsrIndex* indices;
  T* data;
};

/// A CSR result. The subject fills `indptr`, calls `allocate` once with the number of entries, and fills those.
template <class T>
struct CsrOutput {
  CsrIndex* indptr;
  std::function<CsrEntries<T>(Index entries)> allocate;
};

}  // namespace gpuconform
