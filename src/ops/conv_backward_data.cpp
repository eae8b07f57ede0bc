#include "gpuconform/ops/conv_backward_data.h"

#include <algorithm>
#include <numeric>

#include "src/support/blocks.h"

namespace gpuconform {

Index ConvBackwardData::sumLength() const {
  Index length = k / groups;
  for (const ConvAxis& axis : axes()) {
    const Index tapsApart = axis.stride / std::gcd(axis.stride, axis.dilation);  // that read the same position
    length = checkedProduct(length, std::min(partsOf(axis.filter, tapsApart), axis.output));
  }
  return length;
}

Fields ConvBackwardData::fields() {
  return convolutionFields({{"offset", offset}}, {{"dy", dy}, {"filter", filter}, {"dx", dx}});
}

void ConvBackwardData::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "dy") adoptTensor(Tensor::kMaps, shape);
  if (operand == "dx") adoptTensor(Tensor::kImages, shape);
  if (operand != "filter") return;
  adoptTensor(Tensor::kFilters, shape);
  // A shape of fewer than four axes lacks its first ones.
  const Index channels = shape.size() < 3 ? 1 : shape[shape.size() == 3 ? 0 : 1];
  if (c == kUnset && !shape.empty()) c = checkedProduct(channels, groups);
}

Operands ConvBackwardData::operands() const {
  Operand filters = summedAlong(operandOf(Tensor::kFilters, "filter", filter), 0, groups);
  filters.isLeftFactor = true;  // as in the forward pass
  return sumOperands({summedAlong(operandOf(Tensor::kMaps, "dy", dy), 1, groups), filters},
                     operandOf(Tensor::kImages, "dx", dx));
}

}  // namespace gpuconform
