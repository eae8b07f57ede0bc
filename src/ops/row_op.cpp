#include "gpuconform/ops/row_op.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/input_error.h"

namespace gpuconform {

void RowOp::expectFamilyAmong(const std::vector<Family>& families) const {
  if (std::ranges::count(families, data) > 0) return;
  Names names;
  for (const Family family : families) names.push_back(nameOf(family));
  throw InputError(
      fmt::format("data={} does not fit this op and its types; use one of {}", nameOf(data), fmt::join(names, ", ")));
}

void MatrixOp::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "x") adoptSizes(shape, {&m, &n});
}

Fields MatrixOp::matrixFields(std::initializer_list<Field> options, std::initializer_list<Field> sources) {
  Fields all = {{"m", m}, {"n", n}};
  all.insert(all.end(), options);
  all.insert(all.end(),
             {{"ld_pad", ldPad}, {"offset", offset}, outField(), {"data", data}, {"fence", fence}, {"x", x}});
  all.insert(all.end(), sources);
  return all;
}

Operand MatrixOp::input(Index axis) const {
  return {"x", {{"row", axis == 0}, {"column", axis != 0}}, {{m, n}, {ld(), 1}, offset}, x};
}

Operand MatrixOp::outputLikeInput() const { return {"y", kResultAxes, input(1).layout}; }

void AxisOp::checkAxis() const { expect(axis <= 1, "axis is out of range; use 1 for rows, or 0 for columns"); }

}  // namespace gpuconform
