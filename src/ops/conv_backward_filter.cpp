#include "gpuconform/ops/conv_backward_filter.h"

namespace gpuconform {

Index ConvBackwardFilter::sumLength() const { return checkedProduct(n, positionsInMap()); }

Fields ConvBackwardFilter::fields() {
  return convolutionFields({{"offset", offset}}, {{"x", x}, {"dy", dy}, {"dw", dw}});
}

void ConvBackwardFilter::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "x") adoptTensor(Tensor::kImages, shape);
  if (operand == "dy") adoptTensor(Tensor::kMaps, shape);
  if (operand == "dw") adoptTensor(Tensor::kFilters, shape);
}

Operands ConvBackwardFilter::operands() const {
  return sumOperands(
      {summedAlong(operandOf(Tensor::kImages, "x", x), 0), summedAlong(operandOf(Tensor::kMaps, "dy", dy), 0)},
      operandOf(Tensor::kFilters, "dw", dw));
}

}  // namespace gpuconform
