#include "reference/epilogue.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "src/tensor/walk.h"

namespace gpuconform {
namespace {

constexpr double kWhereGeluIsLeast = -0.7524614220710163;

// Numbers the elements of a tensor by one coordinate: of a batch of matrices, by their row or their column.
Layout indexAlong(const Layout& matrices, int axisFromTheEnd) {
  Layout index{matrices.shape, Indices(matrices.rank())};
  index.strides.rbegin()[axisFromTheEnd] = 1;
  return index;
}

BiasAxis biasAxisOf(const Case& anyCase) {
  if (const auto* convolution = partOf<ConvForward>(anyCase)) return convolution->biasAxis;
  const auto* gemm = partOf<Gemm>(anyCase);
  return gemm != nullptr ? gemm->biasAxis : BiasAxis::kNone;
}

}  // namespace

std::optional<FactorScales> FactorScales::of(const Case& anyCase, const std::vector<Array>& operands) {
  if (!hasScales(anyCase)) return std::nullopt;
  const Gemm& op = std::get<Gemm>(anyCase);
  const Operands specifications = op.operands();
  const Array& ofA = operands[indexOfOperand(specifications, "a_scale")];
  const Array& ofB = operands[indexOfOperand(specifications, "b_scale")];
  constexpr Index kAll = std::numeric_limits<Index>::max();
  const Index line = op.scale == Scale::kTensor ? kAll : 1;
  FactorScales scales;
  if (op.scale == Scale::kBlock) {
    scales.left_ = {ofA, 1, kScaleBlock};
    scales.right_ = {ofB, kScaleBlock, kScaleBlock};
  } else {
    scales.left_ = {ofA.viewedAs(Layout::rowMajor({ofA.size(), 1})), line, kAll};
    scales.right_ = {ofB.viewedAs(Layout::rowMajor({1, ofB.size()})), kAll, line};
  }
  return scales;
}

double FactorScales::Blocks::at(Index row, Index column) const {
  const Indices& strides = scales.layout().strides;
  return scales[row / rowsEach * strides[0] + column / columnsEach * strides[1]];
}

Array FactorScales::Blocks::appliedTo(const Array& factor) const {
  const Layout& layout = factor.layout();
  Array scaled = factor.clone();
  forEachElement<3>({layout, indexAlong(layout, 1), indexAlong(layout, 0)},
                    [&](const auto& place) { scaled.set(place[0], factor[place[0]] * at(place[1], place[2])); });
  return scaled;
}

bool hasScales(const Case& anyCase) {
  const auto* gemm = partOf<Gemm>(anyCase);
  return gemm != nullptr && gemm->scale != Scale::kNone;
}

bool hasBias(const Case& anyCase) { return biasAxisOf(anyCase) != BiasAxis::kNone; }

std::optional<Array> biasOf(const Case& anyCase, const std::vector<Array>& operands) {
  if (!hasBias(anyCase)) return std::nullopt;
  const Operands specifications = operandsOf(anyCase);
  const Layout output = outputOf(specifications).layout;
  const int ofMatrix = biasAxisOf(anyCase) == BiasAxis::kM ? 1 : 0;
  const int axisFromTheEnd = biasAxisOf(anyCase) == BiasAxis::kK ? output.rank() - 2 : ofMatrix;
  return operands[indexOfOperand(specifications, "bias")].viewedAs(indexAlong(output, axisFromTheEnd));
}

Activation activationOf(const Case& anyCase) {
  if (const auto* convolution = partOf<ConvForward>(anyCase)) return convolution->activation;
  const auto* gemm = partOf<Gemm>(anyCase);
  return gemm != nullptr ? gemm->activation : Activation::kNone;
}

double activated(Activation activation, double value) {
  if (activation == Activation::kNone) return value;
  if (activation == Activation::kRelu || std::isinf(value)) return value < 0 ? 0 : value;
  // (1 + tanh(z)) / 2 would cancel in the negative tail.
  const double z = std::sqrt(2 / std::numbers::pi) * (value + 0.044715 * value * value * value);
  return value / (1 + std::exp(-2 * z));
}

Interval imageOf(Activation activation, Interval interval) {
  const double first = activated(activation, interval.low);
  const double last = activated(activation, interval.high);
  const bool holdsDip = activation == Activation::kGelu && interval.meets({kWhereGeluIsLeast, kWhereGeluIsLeast});
  return {holdsDip ? activated(activation, kWhereGeluIsLeast) : std::min(first, last), std::max(first, last)};
}

}  // namespace gpuconform
