#include "gpuconform/ops/gemm.h"

#include <algorithm>

#include "src/support/blocks.h"

namespace gpuconform {
namespace {

Operands scalesOf(const Gemm& op) {
  const auto scales = [&](const std::vector<Axis>& axes, const Indices& ofA, const Indices& ofB) {
    Operands both = {{"a_scale", axes, Layout::rowMajor(ofA), op.aScale},
                     {"b_scale", axes, Layout::rowMajor(ofB), op.bScale}};
    for (Operand& each : both) each.precision = formatOf(op.precision).accumulator;
    return both;
  };
  const Index blocks = partsOf(op.k, kScaleBlock);
  switch (op.scale) {
    case Scale::kTensor:
      return scales({{"element"}}, {1}, {1});
    case Scale::kVector:
      return scales({{"element"}}, {op.m}, {op.n});
    case Scale::kBlock:
      return scales(kResultAxes, {op.m, blocks}, {blocks, partsOf(op.n, kScaleBlock)});
    default:
      return {};
  }
}

Operand biasOf(const Gemm& op) {
  Operand bias{"bias", {{"element"}}, Layout::rowMajor({op.biasAxis == BiasAxis::kM ? op.m : op.n}), op.bias};
  bias.precision = op.outputType();
  return bias;
}

}  // namespace

Gemm Gemm::inOtherLayout() const {
  Gemm other = *this;
  other.layout = isRowMajor() ? MatrixLayout::kCol : MatrixLayout::kRow;
  std::swap(other.m, other.n);
  other.trans = transposesOf(transposesB(), transposesA());
  other.precision = typeOfB();
  other.bType = precision;
  if (biasAxis != BiasAxis::kNone) other.biasAxis = biasAxis == BiasAxis::kM ? BiasAxis::kN : BiasAxis::kM;
  return other;
}

Features Gemm::features() const {
  return Op::features()
      .set(Feature::kBType, typeOfB() != precision)
      .set(Feature::kLayout, isRowMajor())
      .set(Feature::kScale, scale != Scale::kNone)
      .set(Feature::kBiasAxis, biasAxis != BiasAxis::kNone)
      .set(Feature::kActivation, activation != Activation::kNone);
}

Fields Gemm::fields() {
  return sumFields({{"m", m}, {"n", n}, {"k", k}, {"trans", trans}},
                   {{"layout", layout},
                    {"ld_pad", ldPad},
                    {"offset", offset},
                    {"batch", batch},
                    {"batch_gap", batchGap},
                    {"a_density", aDensity},
                    {"b_density", bDensity},
                    {"b_type", bType, precision},
                    {"scale", scale},
                    {"bias_axis", biasAxis},
                    {"activation", activation}},
                   {{"a", a}, {"b", b}, {"c", c}, {"a_scale", aScale}, {"b_scale", bScale}, {"bias", bias}});
}

void Gemm::adopt(std::string_view operand, const Indices& shape) {
  if (operand != "a" && operand != "b" && operand != "c") return;
  if (shape.size() == 3 && batch == 1) batch = shape[0];
  if (operand == "a") adoptSizes(shape, {transposesA() ? &k : &m, transposesA() ? &m : &k});
  if (operand == "b") adoptSizes(shape, {transposesB() ? &n : &k, transposesB() ? &k : &n});
  if (operand == "c") adoptSizes(shape, {&m, &n});
}

void Gemm::check() const {
  checkSum();
  expect(batch >= 1, "batch is 0; use 1 or more");
  expectDensity(aDensity);
  expectDensity(bDensity);
  expect(scale != Scale::kNone || (aScale.empty() && bScale.empty()),
         "a scale is given, but not what it applies to; add scale=tensor, vector or block");
  expect(biasAxis != BiasAxis::kK, "bias_axis=k is for conv_forward; use m or n");
  expect(biasAxis != BiasAxis::kNone || bias.empty(), "a bias is given without its axis; add bias_axis=m or n");
}

Operands Gemm::operands() const {
  const auto batched = [&](Operand operand, Index stride) {
    if (batch == 1) return operand;
    operand.axes.insert(operand.axes.begin(), {"batch"});
    operand.layout.shape.insert(operand.layout.shape.begin(), batch);
    operand.layout.strides.insert(operand.layout.strides.begin(), std::max<Index>(stride, 1));
    return operand;
  };
  Operands all = sumOperands(
      {batched({"a", kLeftAxes, blasLayout(m, k, storesRowsOfA(), ldPad, offset), a, transposesA(), aDensity},
               strideA()),
       batched({"b", kRightAxes, blasLayout(k, n, storesRowsOfB(), ldPad, offset), b, transposesB(), bDensity},
               strideB())},
      batched({"c", kResultAxes, blasLayout(m, n, isRowMajor(), ldPad, offset), c}, strideC()));
  all[1].precision = typeOfB();
  // The output stays last.
  for (const Operand& each : scalesOf(*this)) all.insert(all.end() - 1, each);
  if (biasAxis != BiasAxis::kNone) all.insert(all.end() - 1, biasOf(*this));
  return all;
}

}  // namespace gpuconform
