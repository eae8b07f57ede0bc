#include "reference/narrow_order.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace gpuconform {
namespace {

// Toward zero, at `bits` below the exponent of `largest`.
class Cutter {
 public:
  Cutter(double largest, int bits)
      : step_(std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest) - bits) : 0), inverse_(1 / step_) {}

  double operator()(double value) const { return step_ == 0 ? value : std::trunc(value * inverse_) * step_; }

 private:
  double step_;
  double inverse_;
};

double productAt(const Sum& sum, Index step, bool isBackward) {
  const Term& term = sum.terms[isBackward ? std::ssize(sum.terms) - 1 - step : step];
  return term.left * term.right;
}

PlainRun runInLanes(const Sum& sum, Precision type, const PlainOrder& order) {
  long double squares = 0;
  long double peak = 0;
  const auto rounded = [&](double value) {
    squares += static_cast<long double>(value) * value;
    peak = std::max<long double>(peak, std::abs(value));
    return roundTo(type, value);
  };
  const double addends = roundTo(type, sum.beta * sum.addend + sum.bias);
  const bool startsFromOld = order.scaling == Scaling::kOntoOld;
  std::vector<double> partials(order.lanes);
  if (startsFromOld) partials[0] = addends;
  for (Index step = 0; step < std::ssize(sum.terms); ++step) {
    const double term = sum.alpha * productAt(sum, step, order.isBackward);
    double& partial = partials[step % order.lanes];
    if (term != 0) partial = rounded(partial + rounded(term));
  }
  double total = startsFromOld ? 0 : addends;
  for (const double partial : partials) total = partial == 0 ? total : rounded(total + partial);
  return {order, total, formatOf(type).roundoff * std::sqrt(squares), peak};
}

}  // namespace

double sumOnTensorCore(const Sum& sum, const TensorCore& core, bool isBackward) {
  const Index length = std::ssize(sum.terms);
  float promoted = 0;
  double running = 0;
  for (Index first = 0; first < length; first += core.termsAtOnce) {
    const Index end = std::min(length, first + core.termsAtOnce);
    double largest = std::abs(running);
    for (Index i = first; i < end; ++i) largest = std::max(largest, std::abs(productAt(sum, i, isBackward)));
    const Cutter aligned(largest, core.fractionBits);
    running = aligned(running);
    for (Index i = first; i < end; ++i) running += aligned(productAt(sum, i, isBackward));
    running = Cutter(running, core.sumBits - 1)(running);
    if (end % core.promotesAfter == 0 || end == length) promoted += static_cast<float>(std::exchange(running, 0));
  }
  return plainSum(sum.withProductsAddingUpTo(promoted), Precision::kFloat, 1);
}

bool runNarrowOrders(const Sum& sum, Precision accumulator, const std::function<bool(const PlainRun&)>& isEnough) {
  for (const Scaling scaling : scalingsOf(sum)) {
    for (const int lanes : kUsualLanes) {
      for (const bool isBackward : {false, true}) {
        if (isEnough(runInLanes(sum, accumulator, {lanes, isBackward, scaling}))) return true;
      }
    }
  }
  return false;
}

}  // namespace gpuconform
