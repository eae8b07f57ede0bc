#include "gpuconform/ops/operand.h"

#include <algorithm>

namespace gpuconform {

std::size_t outputIndexOf(const Operands& operands) {
  return std::ranges::find_if(operands, &Operand::isWritten) - operands.begin();
}

std::size_t indexOfOperand(const Operands& operands, std::string_view name) {
  return std::ranges::find(operands, name, &Operand::name) - operands.begin();
}

Operand outputOf(const Operands& operands) { return operands.at(outputIndexOf(operands)); }

std::array<std::size_t, 2> factorIndicesOf(const Operands& operands) {
  std::vector<std::size_t> factors;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (std::ranges::any_of(operands[i].axes, &Axis::summed)) factors.push_back(i);
  }
  if (operands[factors.at(factors.size() - 1)].isLeftFactor) std::ranges::reverse(factors);
  return {factors.front(), factors.back()};
}

}  // namespace gpuconform
