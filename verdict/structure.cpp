#include "gpuconform/verdict/structure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "gpuconform/ops/parallel.h"
#include "gpuconform/ops/text.h"

namespace gpuconform {
namespace {

// Gaps hold poison. So they are whole if the storage has as much poison outside the elements as it has gaps.
Index touchedGaps(const Array& output, const Array& values) {
  const auto poisonIn = [](const Array& array) {
    const auto counts = mapBlocks(array.size(), [&](Index begin, Index end) {
      Index count = 0;
      for (Index i = begin; i < end; ++i) count += array.isPoisoned(i) ? 1 : 0;
      return count;
    });
    return std::reduce(counts.begin(), counts.end());
  };
  return (output.size() - values.size()) - (poisonIn(output) - poisonIn(values));
}

std::optional<StructureFault> checkFill(Fill fill, const Array& values) {
  const Index size = values.layout().shape[0];
  const auto firstFaultIn = [&](Index begin, Index end) -> std::optional<Index> {
    for (Index position = begin; position < end; ++position) {
      const Index row = position % size;
      const Index column = position / size;
      const bool isRight = fill == Fill::kFull ? sameValue(values[position], values[row * size + column])
                                               : isFilled(fill, row, column) || values.isPoisoned(position);
      if (!isRight) return position;
    }
    return std::nullopt;
  };
  for (const std::optional<Index>& position : mapBlocks(values.size(), firstFaultIn)) {
    if (!position) continue;
    const Index row = *position % size;
    const Index column = *position / size;
    if (fill != Fill::kFull) {
      return {{fmt::format("fill={} must leave [{}, {}] alone, but it was written", nameOf(fill), row, column),
               kStrayWrite}};
    }
    return {{fmt::format("the result is not symmetric: [{0}, {1}] is {2}, and [{1}, {0}] is {3}", row, column,
                         values[*position], values[row * size + column])}};
  }
  return std::nullopt;
}

std::optional<StructureFault> arrangeDense(const Reference& reference, const Array& output, Array& values) {
  if (output.layout().hasGaps()) {
    values = reference.expected().blank(output.precision());
    copyElements(output, values);
    if (const Index touched = touchedGaps(output, values); touched != 0) {
      return {{fmt::format("{} elements of padding in {} were written", withCommas(touched), reference.output().name),
               kStrayWrite}};
    }
  } else {
    values = output.viewedAs(reference.expected().layout());
  }
  return reference.output().fill ? checkFill(*reference.output().fill, values) : std::nullopt;
}

// Compares by value: an entry that is not stored is zero, and a zero may be stored anywhere.
std::optional<StructureFault> arrangeSparse(const Reference& reference, const Array& output, Array& values) {
  const auto invalid = [](const std::string& what) {
    return StructureFault{"the result is not valid CSR: " + what, Cause{"invalid_csr", "a malformed CSR result"},
                          false};
  };
  const CsrPattern& actual = *output.pattern();
  const CsrPattern& expected = *reference.expected().pattern();
  if (actual.indptr.front() != 0 || actual.indptr.back() != actual.entries() ||
      !std::ranges::is_sorted(actual.indptr)) {
    return invalid(fmt::format("indptr must rise from 0 to the {} entries", withCommas(actual.entries())));
  }
  values = reference.expected().blank(output.precision());
  std::ranges::fill(values.bytes(), std::byte{0});
  const std::size_t width = formatOf(output.precision()).bytes;
  std::vector<CsrIndex> lastRowOfColumn(actual.columns, -1);
  std::vector<CsrIndex> positionOfColumn(actual.columns, -1);
  std::optional<StructureFault> stray;
  for (CsrIndex row = 0; row < actual.rows; ++row) {
    for (CsrIndex at = expected.indptr[row]; at < expected.indptr[row + 1]; ++at)
      positionOfColumn[expected.indices[at]] = at;
    for (Index entry = actual.indptr[row]; entry < actual.indptr[row + 1]; ++entry) {
      const CsrIndex column = actual.indices[entry];
      if (column < 0 || column >= actual.columns) return invalid(fmt::format("row {} has column {}", row, column));
      if (lastRowOfColumn[column] == row) return invalid(fmt::format("row {} has column {} twice", row, column));
      lastRowOfColumn[column] = row;
      if (positionOfColumn[column] >= expected.indptr[row]) {
        std::memcpy(&values.bytes()[positionOfColumn[column] * width], &output.bytes()[entry * width], width);
      } else if (const double value = output[entry];
                 !stray && value != 0 && !(std::isnan(value) && reference.sumAt({row, column}).mayBeNan)) {
        stray = {fmt::format("[{}, {}] is {}, but the product has no term there", row, column, value)};
      }
    }
  }
  return stray;
}

}  // namespace

std::optional<StructureFault> arrangeAsExpected(const Reference& reference, const Array& output, Array& values) {
  return output.pattern() ? arrangeSparse(reference, output, values) : arrangeDense(reference, output, values);
}

}  // namespace gpuconform
