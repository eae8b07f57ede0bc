#include "gpuconform/ops/syrk.h"

namespace gpuconform {

Fields Syrk::fields() {
  return sumFields({{"n", n}, {"k", k}, {"trans", trans}, {"fill", fill}},
                   {{"ld_pad", ldPad}, {"offset", offset}, {"density", density}}, {{"a", a}, {"c", c}});
}

void Syrk::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "a") adoptSizes(shape, {transposesA() ? &k : &n, transposesA() ? &n : &k});
  if (operand == "c") adoptSizes(shape, {&n});
}

void Syrk::check() const {
  checkSum();
  expectDensity(density);
}

Operands Syrk::operands() const {
  Operand result{"c", kResultAxes, blasLayout(n, n, false, ldPad, offset), c};
  result.fill = fill;
  return sumOperands({{"a", kLeftAxes, blasLayout(n, k, transposesA(), ldPad, offset), a, transposesA(), density}},
                     result);
}

}  // namespace gpuconform
