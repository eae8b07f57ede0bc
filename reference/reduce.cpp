#include <algorithm>
#include <cmath>

#include "reference/wider.h"

namespace gpuconform {

WideRow evaluate(const Reduce& op, const Row& x) {
  return {withWiderType(op.precision, [&]<class Real>(Real) -> long double {
    const Column<Real> values = columnOf<Real>(x);
    if (op.addsUp()) return op.fn == Reduction::kSum ? values.sum() : values.mean();
    Eigen::Index at = 0;
    if (values.hasNaN()) {
      values.isNaN().maxCoeff(&at);
    } else {
      op.fn == Reduction::kMin ? values.minCoeff(&at) : values.maxCoeff(&at);
    }
    return op.fn == Reduction::kArgmax ? static_cast<Real>(at) : values[at];
  })};
}

WideRow define(const Reduce& op, const Row& x) {
  if (op.addsUp()) {
    const long double sum = x.empty() ? 0 : define(Scan{}, x).back();
    return {op.fn == Reduction::kSum ? sum : sum / static_cast<long double>(x.size())};
  }
  auto found = std::ranges::find_if(x, [](double value) { return std::isnan(value); });
  if (found == x.end()) found = op.fn == Reduction::kMin ? std::ranges::min_element(x) : std::ranges::max_element(x);
  return {op.fn == Reduction::kArgmax ? static_cast<double>(found - x.begin()) : *found};
}

}  // namespace gpuconform
