#include "gpuconform/ops/conv_forward.h"

#include "src/ops/convolution_parts.h"

namespace gpuconform {

Features ConvForward::features() const {
  return Op::features()
      .set(Feature::kBiasAxis, biasAxis != BiasAxis::kNone)
      .set(Feature::kActivation, activation != Activation::kNone);
}

Index ConvForward::sumLength() const { return checkedProduct(c / groups, taps()); }

Fields ConvForward::fields() {
  return sumFields(geometryFields(*this), {{"offset", offset}, {"bias_axis", biasAxis}, {"activation", activation}},
                   {{"x", x}, {"filter", filter}, {"y", y}, {"bias", bias}});
}

void ConvForward::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "x") adoptTensor(*this, ConvTensor::kImages, shape);
  if (operand == "filter") adoptTensor(*this, ConvTensor::kFilters, shape);
  if (operand == "y") adoptTensor(*this, ConvTensor::kMaps, shape);
}

void ConvForward::check() const {
  Convolution::check();
  expect(biasAxis == BiasAxis::kNone || biasAxis == BiasAxis::kK,
         "a convolution has a bias per filter; use bias_axis=k");
  expect(biasAxis != BiasAxis::kNone || bias.empty(), "a bias is given without its axis; add bias_axis=k");
}

Operands ConvForward::operands() const {
  // Every sum takes a whole filter, and only a patch of an image. The input families count on that of the left factor.
  Operand filters = summedAlong(operandOf(*this, ConvTensor::kFilters, "filter", filter), 1);
  filters.isLeftFactor = true;
  Operands all = sumOperands({summedAlong(operandOf(*this, ConvTensor::kImages, "x", x), 1, groups), filters},
                             operandOf(*this, ConvTensor::kMaps, "y", y));
  if (biasAxis == BiasAxis::kNone) return all;
  Operand biases{"bias", {{"element"}}, Layout::rowMajor({k}), bias};
  biases.precision = outputType();
  all.insert(all.end() - 1, biases);  // the output stays last
  return all;
}

}  // namespace gpuconform
