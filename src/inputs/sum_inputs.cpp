#include "src/inputs/sum_inputs.h"

#include <utility>

#include "src/inputs/inputs.h"
#include "src/inputs/scale_recipe.h"
#include "src/inputs/source.h"
#include "src/inputs/sparse_pattern.h"
#include "src/inputs/sum_recipe.h"
#include "src/support/hash.h"
#include "src/support/parallel.h"
#include "src/support/storage.h"
#include "src/support/vector_unit.h"
#include "src/tensor/walk.h"

namespace gpuconform {
namespace {

// Numbers the elements by the axes for which `counts` holds, and ignores the others.
template <class Predicate>
Layout numberedBy(const Layout& layout, Predicate counts) {
  Layout numbering{layout.shape, Indices(layout.rank())};
  Index stride = 1;
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    if (!counts(axis)) continue;
    numbering.strides[axis] = stride;
    stride *= layout.shape[axis];
  }
  return numbering;
}

// Collects the sites of consecutive elements, and has their values written a batch at a time.
template <class Write>
class SiteQueue {
 public:
  // `write(sites, element)` gets the number of the first of them.
  SiteQueue(Index firstElement, Write write) : element_(firstElement), write_(write) {}

  // `siteAt(i)` for each i below `count`.
  template <class SiteAt>
  void add(Index count, SiteAt siteAt) {
    for (Index done = 0; done < count;) {
      const Index at = sites_.count;
      const Index taken = std::min(count - done, Sites::kMost - at);
      const auto put = [&](Index i) {
        const Site site = siteAt(done + i);
        sites_.line[at + i] = site.line;
        sites_.position[at + i] = site.position;
        sites_.slot[at + i] = site.slot;
        sites_.slots[at + i] = site.slots;
      };
#pragma omp simd
      for (Index i = 0; i < taken; ++i) put(i);
      done += taken;
      sites_.count += taken;
      if (sites_.count == Sites::kMost) flush();
    }
  }

  void flush() {
    write_(sites_, element_);
    element_ += std::exchange(sites_.count, 0);
  }

 private:
  Sites sites_;
  Index element_;
  Write write_;
};

// A value takes some nanoseconds, so fewer of them are worth a thread than of other work.
constexpr Index kValuesPerBlock = kBlockSize / 4;

using Batch = std::array<double, Sites::kMost>;

void store(const Batch& values, Index count, const Array& array, Index first) {
  array.write(first, std::span(values).first(count));
}

void writeDense(const Array& packed, const Layout& lines, const Layout& positions, const SumRecipe& recipe,
                double density, std::uint64_t key) {
  const auto write = [&](const Sites& sites, Index element) {
    Batch values;
    recipe.write(sites, values.data());
    for (Index i = 0; density < 1 && i < sites.count; ++i) {
      if (unitInterval(hashOf(hashOf(key, sites.line[i]), sites.position[i])) > density) values[i] = 0;
    }
    store(values, sites.count, packed, element);
  };
  const Walk<3> walk({packed.layout(), lines, positions});
  const auto writeBlock = [&, length = positions.span()](Index begin, Index end) {
    SiteQueue queue(begin, write);
    vectorized([&] {
      walk.visit(begin, end, [&](Run<3> run) {
        queue.add(run.length, [run, length](Index i) {
          const Index position = run.first[2] + i * run.step[2];
          return Site{run.first[1] + i * run.step[1], position, position, length};
        });
      });
    });
    queue.flush();
  };
  forEachBlock(packed.size(), writeBlock, kValuesPerBlock);
}

void writeSparse(const Array& matrix, bool linesAreRows, bool storesZeros, const SumRecipe& recipe) {
  const CsrPattern& pattern = *matrix.pattern();
  std::vector<CsrIndex> slotsOfColumn = zeros<CsrIndex>(linesAreRows ? 0 : pattern.columns);
  std::vector<CsrIndex> slotOfEntry = zeros<CsrIndex>(linesAreRows ? 0 : pattern.entries());
  for (std::size_t entry = 0; entry < slotOfEntry.size(); ++entry) {
    slotOfEntry[entry] = slotsOfColumn[pattern.indices[entry]]++;
  }
  const auto write = [&](const Sites& sites, Index entry) {
    Batch values;
    recipe.write(sites, values.data());
    for (Index i = 0; storesZeros && i < sites.count; ++i) {
      if ((entry + i) % 3 == 1) values[i] = 0;
    }
    store(values, sites.count, matrix, entry);
  };
  const auto writeBlock = [&](Index begin, Index end) {
    SiteQueue queue(begin, write);
    for (Index row = pattern.rowOf(begin); pattern.indptr[row] < end; ++row) {
      const Index rowBegin = pattern.indptr[row];
      const Index rowEnd = pattern.indptr[row + 1];
      const Index first = std::max(begin, rowBegin);
      queue.add(std::min(end, rowEnd) - first, [&](Index i) {
        const Index entry = first + i;
        const Index column = pattern.indices[entry];
        return linesAreRows ? Site{row, column, entry - rowBegin, rowEnd - rowBegin}
                            : Site{column, row, slotOfEntry[entry], slotsOfColumn[column]};
      });
    }
    queue.flush();
  };
  forEachBlock(matrix.size(), writeBlock, kValuesPerBlock);
}

class Generator {
 public:
  Generator(const Case& anyCase, std::uint64_t seed)
      : case_(anyCase),
        // Zeros and column order do not depend on the family, so another family can probe the same structure.
        structureKey_(hashOf(seed, "structure")),
        valueKey_(valueKeyOf(*partOf<Op>(anyCase), seed)) {}

  [[nodiscard]] std::vector<Array> operands() const {
    const Operands operands = operandsOf(case_);
    const auto [left, right] = factorIndicesOf(operands);
    std::vector<Array> arrays(operands.size());
    arrays[left] = operandOf(operands[left], Side::kLeft);
    if (right != left && isSelfProduct(case_)) {
      Operand again = operands[left];
      again.sparsity = operands[right].sparsity;
      arrays[right] = operandOf(again, Side::kLeft);
    } else if (right != left) {
      arrays[right] = operandOf(operands[right], Side::kRight);
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Operand& operand = operands[i];
      if (operand.name == "bias") arrays[i] = operandOf(operand, Side::kAddend);
      if (operand.name.ends_with("_scale")) arrays[i] = scalesOf(operand);
    }
    const Operand output = outputOf(operands);
    Array& old = arrays[outputIndexOf(operands)];
    old = output.isRead() ? operandOf(output, Side::kAddend) : givenStorageOf(output);
    if (output.fill && (output.isRead() || !output.source.empty())) applyFill(old, *output.fill);
    return arrays;
  }

 private:
  [[nodiscard]] Array operandOf(const Operand& operand, Side side) const {
    const std::uint64_t key = hashOf(structureKey_, operand.name);
    if (!operand.source.empty()) {
      const Array loaded = loadOperand(operand);
      return operand.sparsity ? reorderColumns(loaded, operand.sparsity->columns, key) : loaded;
    }
    const SumRecipe recipe(case_, side, hashOf(valueKey_, operand.name));
    return operand.sparsity ? sparse(operand, recipe, key) : dense(operand, side, recipe, key);
  }

  [[nodiscard]] Array scalesOf(const Operand& operand) const {
    if (!operand.source.empty()) return loadOperand(operand);
    return makeScales(operand, partOf<Op>(case_)->data, operand.name == "a_scale" ? 1 : 0,
                      hashOf(valueKey_, operand.name));
  }

  [[nodiscard]] Array dense(const Operand& operand, Side side, const SumRecipe& recipe, std::uint64_t key) const {
    const Layout& layout = operand.layout;
    const auto runsAlongLine = [&](int axis) {
      return side == Side::kAddend ? axis + 1 < layout.rank() : operand.axes[axis].summed;
    };
    const Layout positions = numberedBy(layout, runsAlongLine);
    const Layout lines = numberedBy(layout, [&](int axis) { return !runsAlongLine(axis); });
    const Array packed(operand.precision, layout.withoutGaps());
    writeDense(packed, lines, positions, recipe, operand.density, key);
    if (!layout.hasGaps()) return packed.viewedAs(layout);
    Array array = unsetStorageOf(operand);
    copyElements(packed, array);
    return array;
  }

  [[nodiscard]] Array sparse(const Operand& operand, const SumRecipe& recipe, std::uint64_t key) const {
    Array matrix(operand.precision, std::make_shared<CsrPattern>(generatePattern(operand, key)));
    writeSparse(matrix, operand.axes[1].summed, operand.sparsity->pattern == Pattern::kStoredZeros, recipe);
    if (operand.transposed) matrix = gatherEntries(matrix, transpose(*matrix.pattern()));
    return reorderColumns(matrix, operand.sparsity->columns, hashOf(key, "order"));
  }

  const Case& case_;
  std::uint64_t structureKey_;
  std::uint64_t valueKey_;
};

}  // namespace

std::vector<Array> makeSumInputs(const Case& anyCase, std::uint64_t seed) {
  return Generator(anyCase, seed).operands();
}

}  // namespace gpuconform
