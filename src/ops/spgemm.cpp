#include "gpuconform/ops/spgemm.h"

namespace gpuconform {

Fields Spgemm::fields() {
  return sumFields({{"m", m}, {"k", k}, {"n", n}, {"trans", trans}, {"self", self}},
                   {{"density", density}, {"pattern", pattern}, {"a_columns", columns}, {"b_columns", bColumns}},
                   {{"a", a}, {"b", b}});
}

void Spgemm::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "a") adoptA(shape);
  if (operand == "b" || self) adoptSizes(shape, {&k, &n});
}

void Spgemm::check() const {
  SparseOp::check();
  expect(beta == 0, "spgemm has no old result to scale; leave beta out");
  expect(!self || (transposesA() && n == m && b.empty()), "self=true is X'X; give trans=t, n equal to m, and no b");
}

Operands Spgemm::operands() const {
  return sumOperands(
      {operandA(), csrOperand({"b", kRightAxes, {{k, n}, {}}, self ? a : b, false, density}, {pattern, bColumns})},
      csrOperand({"c", kResultAxes, {{m, n}, {}}}, {}));
}

}  // namespace gpuconform
