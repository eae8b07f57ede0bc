#include "gpuconform/ops/norms.h"

namespace gpuconform {

std::vector<Family> NormOp::families() {
  using enum Family;
  return {kSigned, kPositive, kShifted, kSmall, kLarge, kOnes, kAscending, kPeak, kNonfinite};
}

void NormOp::adopt(std::string_view operand, const Indices& shape) {
  MatrixOp::adopt(operand, shape);
  if (operand == "weight" || operand == "bias") adoptSizes({Layout::rowMajor(shape).count()}, {&n});
}

void NormOp::check() const {
  expectFamilyAmong(families());
  expect(eps >= 0, "eps is negative; use 0 or more");
  expect(std::isfinite(roundTo(wideTypeOf(precision), eps)), "eps overflows this precision; use a smaller one");
  expect(typeOfWeights() == precision || typeOfWeights() == wideTypeOf(precision),
         "the weights have the type of x, or float where that has 16 bits; leave weight_type out");
}

Fields NormOp::normFields(std::initializer_list<Field> vectors) {
  return matrixFields({{"eps", eps}, {"weight_type", weightType, precision}}, vectors);
}

Operands NormOp::normOperands(std::initializer_list<std::pair<std::string_view, std::string>> vectors) const {
  Operands all = withOutput({input(1)}, outputLikeInput());
  for (const auto& [name, source] : vectors)
    all.insert(all.end() - 1, {name, {{"column"}}, {{n}, {1}, offset}, source})->precision = typeOfWeights();
  return all;
}

Operands LayerNorm::operands() const { return normOperands({{"weight", weight}, {"bias", bias}}); }

Operands RmsNorm::operands() const { return normOperands({{"weight", weight}}); }

}  // namespace gpuconform
