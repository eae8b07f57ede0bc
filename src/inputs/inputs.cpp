#include "src/inputs/inputs.h"

#include "src/inputs/source.h"
#include "src/support/hash.h"
#include "src/support/parallel.h"
#include "src/tensor/poison.h"

namespace gpuconform {

std::uint64_t valueKeyOf(const Op& op, std::uint64_t seed) { return hashOf(seed, nameOf(op.data)); }

Array givenStorageOf(const Operand& operand) {
  return operand.source.empty() ? unsetStorageOf(operand) : loadOperand(operand);
}

Array unsetStorageOf(const Operand& operand) {
  if (operand.sparsity) return {};
  Array array(operand.precision, operand.layout);
  array.poison();
  return array;
}

void applyFill(const Array& matrix, Fill fill) {
  const Layout& layout = matrix.layout();
  const Index size = layout.shape[0];
  withAnyType(matrix.precision(), [&]<class T>(T) {
    const auto element = [&](Index i, Index j) {
      return matrix.storage<T>() + layout.offset + i * layout.strides[0] + j * layout.strides[1];
    };
    const auto fillColumns = [&](Index begin, Index end) {
      for (Index j = begin; j < end; ++j) {
        for (Index i = j + 1; i < size; ++i) {
          if (fill == Fill::kFull) *element(i, j) = *element(j, i);
          if (fill != Fill::kFull) writePoison(fill == Fill::kUpper ? element(i, j) : element(j, i));
        }
      }
    };
    forEachBlock(size, fillColumns, kBlockSize / (size + 1) + 1);
  });
}

}  // namespace gpuconform
