#include "gpuconform/ops/spmm.h"

namespace gpuconform {

Fields Spmm::fields() {
  return sumFields({{"m", m}, {"k", k}, {"n", n}, {"trans", trans}},
                   {{"density", density},
                    {"pattern", pattern},
                    {"columns", columns},
                    {"layout", layout},
                    {"ld_pad", ldPad},
                    {"offset", offset}},
                   {{"a", a}, {"b", b}, {"c", c}});
}

void Spmm::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "a") {
    adoptA(shape);
  } else {
    adoptSizes(shape, {operand == "b" ? &k : &m, &n});
  }
}

Operands Spmm::operands() const {
  return sumOperands({operandA(), {"b", kRightAxes, blasLayout(k, n, isRowMajor(), ldPad, offset), b}},
                     {"c", kResultAxes, blasLayout(m, n, isRowMajor(), ldPad, offset), c});
}

}  // namespace gpuconform
