#include "gpuconform/ops/reduce.h"

#include <algorithm>

#include "gpuconform/ops/scan.h"

namespace gpuconform {

std::vector<Family> Reduce::families() const {
  Scan sums;
  sums.precision = precision;
  sums.out = fn == Reduction::kArgmax ? precision : out;
  return sums.families();
}

Fields Reduce::fields() {
  Fields all = matrixFields({{"axis", axis}, {"fn", fn}});
  *std::ranges::find(all, "out", &Field::key) = {"out", out, defaultOutput()};
  return all;
}

void Reduce::check() const {
  checkAxis();
  expectFamilyAmong(families());
  const std::string key = axis == 1 ? "n" : "m";
  expect(sumLength() > 0 || fn == Reduction::kSum,
         key + " is 0, and only fn=sum has a value on nothing; use 1 or more");
  expect(fn != Reduction::kArgmax || sumLength() <= Index{1} << 31,
         key + " is beyond the int32 of fn=argmax; use 2^31 or less");
}

Operands Reduce::operands() const {
  Operands all = withOutput({input(axis)}, {"y", {{axis == 1 ? "row" : "column"}}, {{lines()}, {1}, offset}});
  all.back().precision = outputType();
  return all;
}

}  // namespace gpuconform
