#include "gpuconform/ops/division_op.h"

namespace gpuconform {

Fields DivisionOp::fields() {
  return {{"rule", rule}, {"count", count}, {"scalar", scalar}, {"offset", offset},
          {"data", data}, {"fence", fence}, {"x", x},           {"y", y}};
}

void DivisionOp::adopt(std::string_view operand, const Indices& shape) {
  if ((operand == "x" ? xStep() : yStep()) != 0) adoptSizes({Layout::rowMajor(shape).count()}, {&count});
}

void DivisionOp::check() const {
  expect(
      data == Family::kSigned || data == Family::kIntegers || data >= Family::kNearMultiple,
      "data=" + std::string(nameOf(data)) + " is for products; use signed, integers, near_multiple, special or wide");
}

Operands DivisionOp::operands() const {
  const auto vector = [&](Index step) { return Layout{{step == 0 ? 1 : count}, {1}, offset}; };
  return {{"x", {{"element"}}, vector(xStep()), x},
          {"y", {{"element"}}, vector(yStep()), y},
          {"result", {{"element"}}, vector(1)}};
}

}  // namespace gpuconform
