#include "src/oracle/structure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "src/ops/triangle.h"
#include "src/support/parallel.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// Gaps hold poison. So they are whole if the storage has as much poison outside the elements as it has gaps.
Index touchedGaps(const Array& output, const Array& values) {
  return (output.size() - values.size()) - (poisonIn(output) - poisonIn(values));
}

std::optional<Index> firstWrittenOutside(Fill fill, const Array& square, Index begin, Index end) {
  std::optional<Index> written;
  forEachFillPart(fill, square.layout(), begin, end, [&](Index first, Index last, bool isInside) {
    if (written || isInside || square.countPoison(first, last) == last - first) return;
    while (square.isPoisoned(first)) ++first;
    written = first;
  });
  return written;
}

// A line is what lies together in storage. The first of two unequal mirror images lies past the diagonal.
template <class T>
std::optional<Index> firstAsymmetric(const T* values, Index size, Index begin, Index end) {
  for (Index line = begin / size; line * size < end; ++line) {
    const Index start = line * size;
    for (Index i = std::max(line + 1, begin - start); i < std::min(size, end - start); ++i) {
      if (!sameValue<double>(values[start + i], values[i * size + line])) return start + i;
    }
  }
  return std::nullopt;
}

std::optional<StructureFault> checkFill(Fill fill, const Array& values) {
  const Index size = values.layout().shape[0];
  const auto firstFaultIn = [&](Index begin, Index end) {
    if (fill != Fill::kFull) return firstWrittenOutside(fill, values, begin, end);
    return withAnyType(values.precision(),
                       [&]<class T>(T) { return firstAsymmetric(values.storage<T>(), size, begin, end); });
  };
  for (const std::optional<Index>& position : mapBlocks(values.size(), firstFaultIn)) {
    if (!position) continue;
    const Indices coordinates = values.coordinatesOf(*position);
    const Index row = coordinates[0];
    const Index column = coordinates[1];
    if (fill != Fill::kFull) {
      return {{fmt::format("fill={} must leave [{}, {}] alone, but it was written", nameOf(fill), row, column),
               kStrayWrite}};
    }
    return {{fmt::format("the result is not symmetric: [{0}, {1}] is {2}, and [{1}, {0}] is {3}", row, column,
                         values[*position], values[values.layout().positionOf({column, row})])}};
  }
  return std::nullopt;
}

std::optional<StructureFault> arrangeDense(const Reference& reference, const Array& output, Array& values) {
  if (output.layout().hasGaps()) {
    values = reference.expected().blank(output.precision());
    copyElements(output, values);
    if (const Index touched = touchedGaps(output, values); touched != 0) {
      return {{fmt::format("{} of padding in {} {} written", counted(touched, "element"), reference.output().name,
                           touched == 1 ? "was" : "were"),
               kStrayWrite}};
    }
  } else {
    values = output.viewedAs(reference.expected().layout());
  }
  return reference.output().fill ? checkFill(*reference.output().fill, values) : std::nullopt;
}

StructureFault invalidCsr(const std::string& what) {
  return {"the result is not valid CSR: " + what, Cause{"invalid_csr", "a malformed CSR result"}, false};
}

bool areSame(const std::vector<CsrIndex>& left, const std::vector<CsrIndex>& right) {
  return left.size() == right.size() &&
         sameBytes(std::as_bytes(std::span(left)), std::as_bytes(std::span(right)).data());
}

// Compares by value: an entry that is not stored is zero, and a zero may be stored anywhere.
std::optional<StructureFault> arrangeRows(const Reference& reference, const Array& output, const Array& values,
                                          Index firstRow, Index endRow) {
  const CsrPattern& actual = *output.pattern();
  const CsrPattern& expected = *values.pattern();
  const std::size_t width = formatOf(output.precision()).bytes;
  const auto* from = output.storage<std::byte>();
  auto* to = values.storage<std::byte>();
  std::fill(to + expected.indptr[firstRow] * width, to + expected.indptr[endRow] * width, std::byte{0});
  std::vector<CsrIndex> lastRowOfColumn(actual.columns, -1);
  std::vector<CsrIndex> positionOfColumn(actual.columns, -1);
  std::optional<StructureFault> stray;
  for (auto row = static_cast<CsrIndex>(firstRow); row < endRow; ++row) {
    for (CsrIndex at = expected.indptr[row]; at < expected.indptr[row + 1]; ++at)
      positionOfColumn[expected.indices[at]] = at;
    for (Index entry = actual.indptr[row]; entry < actual.indptr[row + 1]; ++entry) {
      const CsrIndex column = actual.indices[entry];
      if (column < 0 || column >= actual.columns) return invalidCsr(fmt::format("row {} has column {}", row, column));
      if (lastRowOfColumn[column] == row) return invalidCsr(fmt::format("row {} has column {} twice", row, column));
      lastRowOfColumn[column] = row;
      if (positionOfColumn[column] >= expected.indptr[row]) {
        std::memcpy(to + positionOfColumn[column] * width, from + entry * width, width);
      } else if (const double value = output[entry];
                 !stray && value != 0 && !(std::isnan(value) && reference.definitionAt({row, column}).mayBeNan)) {
        stray = {fmt::format("[{}, {}] is {}, but the product has no term there", row, column, value)};
      }
    }
  }
  return stray;
}

std::optional<StructureFault> arrangeSparse(const Reference& reference, const Array& output, Array& values) {
  const CsrPattern& actual = *output.pattern();
  const auto& expected = reference.expected().pattern();
  if (areSame(actual.indptr, expected->indptr) && areSame(actual.indices, expected->indices)) {
    values = output.viewedAs(expected);
    return std::nullopt;
  }
  if (actual.indptr.front() != 0 || actual.indptr.back() != actual.entries() ||
      !std::ranges::is_sorted(actual.indptr)) {
    return invalidCsr(fmt::format("indptr must rise from 0 to the {} entries", withCommas(actual.entries())));
  }
  values = reference.expected().blank(output.precision());
  // A band of rows takes time for each column, so it must have more entries than that.
  const Index bands = (actual.entries() + actual.rows) / std::max(kBlockSize, actual.columns) + 1;
  const auto arrangeBand = [&](Index begin, Index end) { return arrangeRows(reference, output, values, begin, end); };
  std::optional<StructureFault> stray;
  for (const auto& fault : mapBlocks(actual.rows, arrangeBand, actual.rows / bands + 1)) {
    if (fault && !fault->leavesValuesReadable) return fault;
    if (!stray) stray = fault;
  }
  return stray;
}

}  // namespace

Index poisonIn(const Array& array) {
  return sumBlocks(array.size(), [&](Index begin, Index end) { return array.countPoison(begin, end); });
}

std::optional<StructureFault> arrangeAsExpected(const Reference& reference, const Array& output, Array& values) {
  return output.pattern() ? arrangeSparse(reference, output, values) : arrangeDense(reference, output, values);
}

}  // namespace gpuconform
