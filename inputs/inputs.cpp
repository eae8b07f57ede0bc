#include "gpuconform/inputs/inputs.h"

#include "gpuconform/inputs/division_recipe.h"
#include "gpuconform/inputs/source.h"
#include "gpuconform/inputs/sparse_pattern.h"
#include "gpuconform/inputs/sum_recipe.h"
#include "gpuconform/ops/hash.h"
#include "gpuconform/ops/parallel.h"
#include "gpuconform/ops/poison.h"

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

class Generator {
 public:
  Generator(const Case& anyCase, std::uint64_t seed)
      : case_(anyCase),
        precision_(precisionOf(anyCase)),
        // Zeros and column order do not depend on the family, so another family can probe the same structure.
        structureKey_(hashOf(seed, "structure")),
        valueKey_(hashOf(seed, nameOf(partOf<Op>(anyCase)->data))) {}

  [[nodiscard]] std::vector<Array> ofDivision(const DivisionOp& op) const {
    std::vector<Array> arrays;
    for (const Operand& operand : op.operands()) arrays.push_back(given(operand));
    generateDivision(op, valueKey_, arrays[0], arrays[1]);
    return arrays;
  }

  [[nodiscard]] std::vector<Array> ofSum(const SumOp& op) const {
    const Operands operands = operandsOf(case_);
    std::vector<Array> arrays = {operandOf(operands[0], Side::kLeft)};
    if (operands.size() == 3 && isSelfProduct(case_)) {
      Operand again = operands[0];
      again.sparsity = operands[1].sparsity;
      arrays.push_back(operandOf(again, Side::kLeft));
    } else if (operands.size() == 3) {
      arrays.push_back(operandOf(operands[1], Side::kRight));
    }
    const Operand& output = operands.back();
    if (output.sparsity) {
      arrays.emplace_back();
    } else {
      arrays.push_back(op.beta == 0 ? given(output) : operandOf(output, Side::kAddend));
      if (output.fill && (op.beta != 0 || !output.source.empty())) applyFill(arrays.back(), *output.fill);
    }
    return arrays;
  }

 private:
  // What the operand's source holds; poison without one.
  [[nodiscard]] Array given(const Operand& operand) const {
    if (!operand.source.empty()) return loadOperand(operand, precision_);
    Array array(precision_, operand.layout);
    array.poison();
    return array;
  }

  [[nodiscard]] Array operandOf(const Operand& operand, Side side) const {
    const std::uint64_t key = hashOf(structureKey_, operand.name);
    if (!operand.source.empty()) {
      const Array loaded = loadOperand(operand, precision_);
      return operand.sparsity ? reorderColumns(loaded, operand.sparsity->columns, key) : loaded;
    }
    const SumRecipe recipe(case_, side, hashOf(valueKey_, operand.name));
    return operand.sparsity ? sparse(operand, recipe, key) : dense(operand, side, recipe, key);
  }

  [[nodiscard]] Array dense(const Operand& operand, Side side, const SumRecipe& recipe, std::uint64_t key) const {
    const Layout& layout = operand.layout;
    const auto runsAlongLine = [&](int axis) {
      return side == Side::kAddend ? axis + 1 < layout.rank() : operand.axes[axis].summed;
    };
    const Layout positions = numberedBy(layout, runsAlongLine);
    const Layout lines = numberedBy(layout, [&](int axis) { return !runsAlongLine(axis); });
    const Index length = positions.span();
    Array array(precision_, layout);
    if (layout.hasGaps()) array.poison();
    forEachElement<3>({layout, lines, positions}, [&](const auto& at) {
      const bool isZero = operand.density < 1 && unitInterval(hashOf(hashOf(key, at[1]), at[2])) > operand.density;
      array.set(at[0], isZero ? 0 : recipe({at[1], at[2], at[2], length}));
    });
    return array;
  }

  [[nodiscard]] Array sparse(const Operand& operand, const SumRecipe& recipe, std::uint64_t key) const {
    Array matrix(precision_, std::make_shared<CsrPattern>(generatePattern(operand, key)));
    const CsrPattern& pattern = *matrix.pattern();
    const bool linesAreRows = operand.axes[1].summed;
    const auto forEachEntry = [&](auto function) {
      for (Index row = 0; row < pattern.rows; ++row) {
        for (Index entry = pattern.indptr[row]; entry < pattern.indptr[row + 1]; ++entry) {
          const Index column = pattern.indices[entry];
          function(entry, linesAreRows ? row : column, linesAreRows ? column : row);
        }
      }
    };
    std::vector<CsrIndex> slots(linesAreRows ? pattern.rows : pattern.columns);
    std::vector<CsrIndex> used(slots.size());
    forEachEntry([&](Index, Index line, Index) { ++slots[line]; });
    forEachEntry([&](Index entry, Index line, Index position) {
      const double value = recipe({line, position, used[line]++, slots[line]});
      matrix.set(entry, operand.sparsity->pattern == Pattern::kStoredZeros && entry % 3 == 1 ? 0 : value);
    });
    if (operand.transposed) matrix = gatherEntries(matrix, transpose(pattern));
    return reorderColumns(matrix, operand.sparsity->columns, hashOf(key, "order"));
  }

  const Case& case_;
  Precision precision_;
  std::uint64_t structureKey_;
  std::uint64_t valueKey_;
};

}  // namespace

void applyFill(const Array& matrix, Fill fill) {
  const Layout& layout = matrix.layout();
  const Index size = layout.shape[0];
  withType(matrix.precision(), [&]<class T>(T) {
    const auto at = [&](Index i, Index j) {
      return matrix.storage<T>() + layout.offset + i * layout.strides[0] + j * layout.strides[1];
    };
    for (Index j = 0; j < size; ++j) {
      for (Index i = j + 1; i < size; ++i) {
        if (fill == Fill::kFull) *at(i, j) = *at(j, i);
        if (fill != Fill::kFull) writePoison(fill == Fill::kUpper ? at(i, j) : at(j, i));
      }
    }
  });
}

std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed) {
  const Generator generator(anyCase, seed);
  if (const auto* division = partOf<DivisionOp>(anyCase)) return generator.ofDivision(*division);
  return generator.ofSum(*partOf<SumOp>(anyCase));
}

}  // namespace gpuconform
