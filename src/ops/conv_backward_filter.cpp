#include "gpuconform/ops/conv_backward_filter.h"

#include "src/ops/convolution_parts.h"

namespace gpuconform {

ConvBackwardFilter::operator Convolution() const {
  return {SumOp(*this), n, c, d, h, w, k, t, r, s, stride, pad, dilation, groups, layout, flip, offset};
}

Index ConvBackwardFilter::sumLength() const { return checkedProduct(n, Convolution(*this).positionsInMap()); }

Fields ConvBackwardFilter::fields() {
  return sumFields(geometryFields(*this), {{"offset", offset}}, {{"x", x}, {"dy", dy}, {"dw", dw}});
}

void ConvBackwardFilter::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "x") adoptTensor(*this, ConvTensor::kImages, shape);
  if (operand == "dy") adoptTensor(*this, ConvTensor::kMaps, shape);
  if (operand == "dw") adoptTensor(*this, ConvTensor::kFilters, shape);
}

Operands ConvBackwardFilter::operands() const {
  return sumOperands({summedAlong(operandOf(*this, ConvTensor::kImages, "x", x), 0),
                      summedAlong(operandOf(*this, ConvTensor::kMaps, "dy", dy), 0)},
                     operandOf(*this, ConvTensor::kFilters, "dw", dw));
}

}  // namespace gpuconform
