#include "src/inputs/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/inputs/matrix_market.h"
#include "src/inputs/memory_need.h"
#include "src/inputs/npy.h"
#include "src/support/text.h"
#include "src/support/text_file.h"

namespace gpuconform {
namespace {

// Digits that a user types stand for the nearest value, so a literal never counts as rounded.
Loaded parseLiteral(const std::string& text, Precision precision) {
  const auto rows = split(text, ';');
  const auto columns = std::ssize(split(rows[0], ','));
  std::vector<double> values;
  for (const std::string_view row : rows) {
    const auto words = split(row, ',');
    expect(std::ssize(words) == columns, "the rows of " + quote(text) + " differ in length; make them equal");
    for (const std::string_view word : words) {
      const auto value = parseReal(word);
      if (!value) throw InputError(quote(text) + " is no operand; give a .npy or .mtx file, or values such as 1,2;3,4");
      values.push_back(nearestTo(word, *value, precision));
      if (formatOf(precision).isNarrowFloat() && std::isfinite(*value) && !std::isfinite(values.back()))
        throw InputError(fmt::format("{} is beyond {}, which ends at {}", quote(word), nameOf(precision),
                                     formatOf(precision).largest));
      if (formatOf(precision).isInteger() && values.back() != *value)
        throw InputError(fmt::format("{} is no {}; write whole numbers in its range", quote(word), nameOf(precision)));
    }
  }
  const Array array(precision, Layout::rowMajor({std::ssize(rows), columns}));
  for (Index i = 0; i < array.size(); ++i) array.set(i, values[i]);
  return {array};
}

Array densified(const Array& matrix) {
  const CsrPattern& pattern = *matrix.pattern();
  expectRoomFor(static_cast<double>(pattern.rows) * static_cast<double>(pattern.columns) * sizeof(double));
  Array dense(matrix.precision(), Layout::rowMajor(matrix.shape()));
  std::ranges::fill(dense.bytes(), std::byte{0});
  for (Index row = 0; row < pattern.rows; ++row) {
    for (Index entry = pattern.indptr[row]; entry < pattern.indptr[row + 1]; ++entry) {
      const Index position = row * pattern.columns + pattern.indices[entry];
      dense.set(position, dense[position] == 0 ? matrix[entry] : dense[position] + matrix[entry]);
    }
  }
  return dense;
}

// The non-zero elements of a dense matrix.
Array sparsified(const Array& matrix) {
  const Layout& layout = matrix.layout();
  expect(layout.count() <= kLargestCsrIndex, "a dense file is too large for a sparse operand; use a coordinate file");
  expectRoomFor(24.0 * static_cast<double>(layout.count()));
  Regrouped nonzeros{{layout.shape[0], layout.shape[1], {0}, {}}, {}};
  for (Index row = 0; row < layout.shape[0]; ++row) {
    for (Index column = 0; column < layout.shape[1]; ++column) {
      const Index position = row * layout.strides[0] + column * layout.strides[1];
      if (matrix[position] == 0) continue;
      nonzeros.pattern.indices.push_back(static_cast<CsrIndex>(column));
      nonzeros.origin.push_back(static_cast<CsrIndex>(position));
    }
    nonzeros.pattern.indptr.push_back(static_cast<CsrIndex>(nonzeros.origin.size()));
  }
  return gatherEntries(matrix, std::move(nonzeros));
}

[[noreturn]] void refuseShape(const Array& values, const Operand& operand) {
  throw InputError(fmt::format("its shape is {}, but the case makes {} {}; change one of them",
                               fmt::join(values.shape(), "x"), operand.name, fmt::join(operand.storedShape(), "x")));
}

// `values` seen in the operand's stored shape. Axes of one element may come and go.
Layout reshaped(const Array& values, const Operand& operand) {
  const Layout& given = values.layout();
  Layout view{operand.storedShape(), Indices(operand.layout.rank())};
  // One value in a file is more likely a mistake than meant for every element.
  const bool fillsAll = given.count() == 1 && !operand.source.empty() && !isFile(operand.source);
  if (fillsAll || (given.count() == 0 && view.count() == 0)) return view;
  int from = 0;
  const auto skipUnitAxes = [&] {
    while (from < given.rank() && given.shape[from] == 1) ++from;
  };
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == 1) continue;
    skipUnitAxes();
    if (from == given.rank() || given.shape[from] != view.shape[axis]) refuseShape(values, operand);
    view.strides[axis] = given.strides[from++];
  }
  skipUnitAxes();
  if (from != given.rank()) refuseShape(values, operand);
  return view;
}

}  // namespace

bool isFile(const std::string& source) {
  const std::string name = lowercase(source);
  return name.ends_with(".npy") || name.ends_with(".mtx");
}

Loaded loadSource(const std::string& source, Precision precision) {
  if (!isFile(source)) return parseLiteral(source, precision);
  std::ifstream file = openInput(source);
  const auto read = lowercase(source).ends_with(".npy") ? readNpy : readMatrixMarket;
  return withPlace(source, [&] {
    const Loaded loaded = read(file, precision);
    // Another rounding than the user's own would leave the subject and the reference with different inputs.
    if (loaded.rounded && !isWide(precision)) {
      throw InputError(
          fmt::format("it has values that {0} does not hold; round the array to {0} before you save it, or "
                      "give the case the type that it has",
                      nameOf(precision)));
    }
    return loaded;
  });
}

Array asOperand(const Array& values, const Operand& operand) {
  if (operand.sparsity && values.pattern()) {
    if (values.shape() != operand.storedShape()) refuseShape(values, operand);
    return values;
  }
  if (values.pattern() && values.pattern()->rows * values.pattern()->columns != operand.layout.count()) {
    refuseShape(values, operand);  // before its zeros take memory
  }
  Array dense = values.pattern() ? densified(values) : values;
  if (operand.takesAnyShape && dense.layout().rank() > 1) {
    const Array flat(dense.precision(), Layout::rowMajor(dense.shape()));
    copyElements(dense, flat);
    dense = flat.viewedAs(Layout::rowMajor({flat.size()}));
  }
  const Layout view = reshaped(dense, operand);
  if (operand.sparsity) return sparsified(dense.viewedAs(view));
  Array stored(values.precision(), operand.layout);
  stored.poison();
  copyElements(dense.viewedAs(operand.transposed ? view.transposed() : view), stored);
  return stored;
}

Array loadOperand(const Operand& operand) {
  const Loaded loaded = loadSource(operand.source, operand.precision);
  const Array& values = loaded.array;
  if (operand.isMask && loaded.isBoolean) {
    for (Index i = 0; i < values.size(); ++i) values.set(i, values[i] == 0 ? -HUGE_VAL : 0);
  }
  return asOperand(values, operand);
}

}  // namespace gpuconform
