#include <algorithm>
#include <cmath>

#include "reference/sum.h"
#include "reference/wider.h"

namespace gpuconform {
namespace {

// The largest score, and the sum of exp(score - largest).
std::pair<long double, long double> denominatorOf(const WideRow& scores) {
  long double largest = -HUGE_VALL;
  for (const long double score : scores) largest = std::max(largest, score);
  CompensatedSum sum;
  for (const long double score : scores) sum.add(std::exp(score - largest));
  return {largest, sum.value()};
}

}  // namespace

WideRow evaluate(const Softmax& op, const Row& x) {
  if (x.empty()) return {};
  return withWiderType(op.precision, [&]<class Real>(Real) {
    Column<Real> shifted = columnOf<Real>(x);
    shifted -= shifted.maxCoeff();
    const Column<Real> powers = exponentialsOf(shifted);
    return op.log ? wideRowOf<Real>(shifted - std::log(powers.sum())) : wideRowOf<Real>(powers / powers.sum());
  });
}

WideRow defineWeights(const WideRow& scores) {
  const auto [largest, sum] = denominatorOf(scores);
  WideRow weights = scores;
  for (long double& each : weights) each = std::exp(each - largest) / sum;
  return weights;
}

WideRow define(const Softmax& op, const Row& x) {
  WideRow scores(x.begin(), x.end());
  if (!op.log) return defineWeights(scores);
  const auto [largest, sum] = denominatorOf(scores);
  for (long double& each : scores) each = each - largest - std::log(sum);
  return scores;
}

}  // namespace gpuconform
