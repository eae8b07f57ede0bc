#include <unsupported/Eigen/CXX11/Tensor>

#include <cmath>

#include "reference/sum.h"
#include "reference/wider.h"

namespace gpuconform {

WideRow evaluate(const Scan& op, const Row& x) {
  return withWiderType(op.precision, [&]<class Real>(Real) {
    using Line = Eigen::TensorMap<Eigen::Tensor<Real, 1>>;
    Column<Real> values = columnOf<Real>(x);
    Column<Real> sums(values.size());
    if (!x.empty()) Line(sums.data(), sums.size()) = Line(values.data(), values.size()).cumsum(0);
    return wideRowOf(sums);
  });
}

WideRow define(const Scan& /*op*/, const Row& x) {
  WideRow sums;
  CompensatedSum sum;
  for (const double value : x) {
    sum.add(value);
    sums.push_back(sum.value());
  }
  return sums;
}

}  // namespace gpuconform
