#include "src/oracle/rows/alike_weights.h"

#include <algorithm>
#include <cmath>

namespace gpuconform::rows {
namespace {

struct Rounding {
  double place;  // in steps of the type; those in its normal range count from 0 in each octave, the others below 0
  double error;
  std::size_t key;
};

Rounding roundingOf(double weight, std::size_t key, const WeightError& error) {
  if (weight * error.relative < error.absolute)
    return {-1 - weight / (2 * error.absolute), std::min(weight, error.absolute), key};
  const double octaves = std::log2(weight);
  return {(octaves - std::floor(octaves)) / (2 * error.relative), weight * error.relative, key};
}

}  // namespace

// Within a step, the error of a rounding rises or falls with the weight, whatever factor a kernel has taken out. So it
// can add up only as far as the partial sums swing, in the order of the weights. Different steps are independent.
Row errorsOfAlikeWeights(const WideRow& weights, const std::vector<Row>& values, const WeightError& error) {
  std::vector<Rounding> roundings;
  for (std::size_t key = 0; key < weights.size(); ++key) {
    if (weights[key] > 0) roundings.push_back(roundingOf(static_cast<double>(weights[key]), key, error));
  }
  std::ranges::stable_sort(roundings, {}, &Rounding::place);
  Row errors(values.front().size());
  for (auto first = roundings.begin(); first != roundings.end();) {
    const auto end = std::find_if(first, roundings.end(), [&](const Rounding& each) {
      return std::floor(each.place) != std::floor(first->place);
    });
    for (std::size_t column = 0; column < errors.size(); ++column) {
      double sum = 0, lowest = 0, highest = 0;
      for (auto each = first; each != end; ++each) {
        sum += each->error * values[each->key][column];
        lowest = std::min(lowest, sum);
        highest = std::max(highest, sum);
      }
      errors[column] = std::hypot(errors[column], highest - lowest);
    }
    first = end;
  }
  return errors;
}

}  // namespace gpuconform::rows
