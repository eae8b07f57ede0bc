#include "gpuconform/ops/gemm.h"

#include <algorithm>

namespace gpuconform {

Fields Gemm::fields() {
  return sumFields({{"m", m}, {"n", n}, {"k", k}, {"trans", trans}},
                   {{"ld_pad", ldPad},
                    {"offset", offset},
                    {"batch", batch},
                    {"batch_gap", batchGap},
                    {"a_density", aDensity},
                    {"b_density", bDensity}},
                   {{"a", a}, {"b", b}, {"c", c}});
}

void Gemm::adopt(std::string_view operand, const Indices& shape) {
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
}

Operands Gemm::operands() const {
  const auto batched = [&](Operand operand, Index stride) {
    if (batch == 1) return operand;
    operand.axes.insert(operand.axes.begin(), {"batch"});
    operand.layout.shape.insert(operand.layout.shape.begin(), batch);
    operand.layout.strides.insert(operand.layout.strides.begin(), std::max<Index>(stride, 1));
    return operand;
  };
  return sumOperands(
      {batched({"a", kLeftAxes, blasLayout(m, k, transposesA(), ldPad, offset), a, transposesA(), aDensity}, strideA()),
       batched({"b", kRightAxes, blasLayout(k, n, transposesB(), ldPad, offset), b, transposesB(), bDensity},
               strideB())},
      batched({"c", kResultAxes, blasLayout(m, n, false, ldPad, offset), c}, strideC()));
}

}  // namespace gpuconform
