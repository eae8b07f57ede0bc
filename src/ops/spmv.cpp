#include "gpuconform/ops/spmv.h"

namespace gpuconform {

Fields Spmv::fields() {
  return sumFields({{"m", m}, {"k", k}, {"trans", trans}},
                   {{"density", density}, {"pattern", pattern}, {"columns", columns}, {"offset", offset}},
                   {{"a", a}, {"x", x}, {"y", y}});
}

void Spmv::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "a") {
    adoptA(shape);
  } else {
    adoptSizes({Layout::rowMajor(shape).count()}, {operand == "x" ? &k : &m});
  }
}

Operands Spmv::operands() const {
  return sumOperands({operandA(), {"x", {{"row", true}}, {{k}, {1}, offset}, x}},
                     {"y", {{"row"}}, {{m}, {1}, offset}, y});
}

}  // namespace gpuconform
