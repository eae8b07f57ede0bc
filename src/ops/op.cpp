#include "gpuconform/ops/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "gpuconform/ops/csr.h"
#include "gpuconform/ops/input_error.h"
#include "src/ops/family_facts.h"

namespace gpuconform {

Operands Op::withOutput(Operands inputs, Operand output, Role role) const {
  for (Operand& operand : inputs) operand.precision = precision;
  output.precision = outputType();
  output.role = role;
  inputs.push_back(std::move(output));
  return inputs;
}

Operands SumOp::sumOperands(Operands factors, Operand output) const {
  return withOutput(std::move(factors), std::move(output), beta == 0 ? Role::kOutput : Role::kBoth);
}

Fields SumOp::sumFields(Fields shape, std::initializer_list<Field> storage, std::initializer_list<Field> sources) {
  shape.insert(shape.end(), {{"alpha", alpha}, {"beta", beta}});
  shape.insert(shape.end(), storage);
  shape.insert(shape.end(), {outField(), {"data", data}, {"bits", bits}, {"fence", fence}});
  shape.insert(shape.end(), sources);
  return shape;
}

void SumOp::checkSum() const {
  expect(factsOf(data).isForSums(),
         "data=" + std::string(nameOf(data)) + " is not for products; use signed, spike_a or the like");
  expect(bits == 0 || (bits >= 3 && bits <= formatOf(precision).bits),
         "bits is out of range; use 3 up to the precision's own, or leave it out");
  const Format& scalars = formatOf(formatOf(precision).accumulator);
  for (const double factor : {alpha, beta}) {
    const double stored = roundTo(scalars.precision, factor);
    expect(std::isfinite(stored), "alpha or beta overflows this precision; use a smaller one");
    if (scalars.isInteger() && stored != factor)
      throw InputError(fmt::format("alpha and beta are {} here; use {} in place of {}", scalars.name, stored, factor));
  }
}

void expect(bool condition, std::string_view message) {
  if (!condition) throw InputError(std::string(message));
}

void expectDensity(double density) {
  expect(density >= 0 && density <= 1, "a density is the share of non-zero elements; use a number from 0 to 1");
}

void adoptSizes(const Indices& shape, std::initializer_list<Index*> sizes) {
  Index axis = std::ssize(shape) - std::ssize(sizes);
  for (Index* size : sizes) {
    if (*size == kUnset) *size = axis < 0 ? 1 : shape[axis];
    ++axis;
  }
}

Index leadingDimension(Index storedRows, Index padding) { return checkedSum(std::max<Index>(storedRows, 1), padding); }

Layout blasLayout(Index rows, Index columns, bool transposed, Index padding, Index offset) {
  if (transposed) return {{rows, columns}, {leadingDimension(columns, padding), 1}, offset};
  return {{rows, columns}, {1, leadingDimension(rows, padding)}, offset};
}

Operand csrOperand(Operand operand, Sparsity sparsity) {
  const Indices& shape = operand.layout.shape;
  expect(std::max(shape[0], shape[1]) <= kLargestCsrIndex,
         "a sparse operand has 2^31 rows or columns, or more; its indices have 32 bits, so use smaller sizes");
  operand.layout.strides = {0, 0};
  operand.sparsity = sparsity;
  return operand;
}

}  // namespace gpuconform
