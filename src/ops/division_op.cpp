#include "gpuconform/ops/division_op.h"

#include "src/ops/family_facts.h"

namespace gpuconform {

Fields DivisionOp::fields() {
  return {{"rule", rule},     {"count", count}, {"scalar", scalar},
          {"offset", offset}, outField(),       {"data", data},
          {"fence", fence},   {"x", x},         {"y", y}};
}

void DivisionOp::adopt(std::string_view operand, const Indices& shape) {
  if ((operand == "x" ? xStep() : yStep()) != 0) adoptSizes({Layout::rowMajor(shape).count()}, {&count});
}

void DivisionOp::check() const {
  expect(factsOf(data).isForDivision(),
         "data=" + std::string(nameOf(data)) +
             " is not for divisions; use signed, integers, near_multiple, special or wide");
}

Operands DivisionOp::operands() const {
  const auto vector = [&](std::string_view name, Index step, const std::string& source) {
    Operand operand{name, {{"element"}}, {{step == 0 ? 1 : count}, {1}, offset}, source};
    operand.takesAnyShape = true;
    return operand;
  };
  return withOutput({vector("x", xStep(), x), vector("y", yStep(), y)}, vector("result", 1, ""));
}

}  // namespace gpuconform
