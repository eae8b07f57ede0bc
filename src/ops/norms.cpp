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
}

Operand NormOp::vector(std::string_view name, const std::string& source) const {
  return {name, {{"column"}}, {{n}, {1}, offset}, source};
}

Operands LayerNorm::operands() const {
  return withOutput({input(1), vector("weight", weight), vector("bias", bias)}, outputLikeInput());
}

Operands RmsNorm::operands() const { return withOutput({input(1), vector("weight", weight)}, outputLikeInput()); }

}  // namespace gpuconform
