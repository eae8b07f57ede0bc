#include "src/inputs/sum_inputs.h"

#include "src/inputs/inputs.h"
#include "src/inputs/scale_recipe.h"
#include "src/inputs/source.h"
#include "src/inputs/sparse_pattern.h"
#include "src/inputs/sum_recipe.h"
#include "src/support/hash.h"
#include "src/support/parallel.h"
#include "src/support/storage.h"

namespace gpuconform {
namespace {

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

  [[nodiscard]] static Array dense(const Operand& operand, Side side, const SumRecipe& recipe, std::uint64_t key) {
    std::vector<Axis> axes = operand.axes;
    for (std::size_t axis = 0; side == Side::kAddend && axis + 1 < axes.size(); ++axis) axes[axis].summed = true;
    return generateDense(operand, axes, [&](const Sites& sites, double* values) {
      recipe.write(sites, values);
      for (Index i = 0; operand.density < 1 && i < sites.count; ++i) {
        if (unitInterval(hashOf(hashOf(key, sites.line[i]), sites.position[i])) > operand.density) values[i] = 0;
      }
    });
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
