#include "gpuconform/ops/conv_backward_data.h"

#include <algorithm>
#include <numeric>

#include "src/ops/convolution_parts.h"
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
  return sumFields(geometryFields(*this), {{"offset", offset}}, {{"dy", dy}, {"filter", filter}, {"dx", dx}});
}

void ConvBackwardData::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "dy") adoptTensor(*this, ConvTensor::kMaps, shape);
  if (operand == "dx") adoptTensor(*this, ConvTensor::kImages, shape);
  if (operand != "filter") return;
  const Index channels = adoptTensor(*this, ConvTensor::kFilters, shape);
  if (c == kUnset && !shape.empty()) c = checkedProduct(channels, groups);
}

Operands ConvBackwardData::operands() const {
  Operand filters = summedAlong(operandOf(*this, ConvTensor::kFilters, "filter", filter), 0, groups);
  filters.isLeftFactor = true;  // as in the forward pass
  return sumOperands({summedAlong(operandOf(*this, ConvTensor::kMaps, "dy", dy), 1, groups), filters},
                     operandOf(*this, ConvTensor::kImages, "dx", dx));
}

}  // namespace gpuconform
