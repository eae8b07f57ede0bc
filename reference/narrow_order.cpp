#include "reference/narrow_order.h"

#include <algorithm>
#include <bit>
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

// As roundTo(), but short enough for an inner loop: next to a number with as many more bits, the addition rounds.
class Rounder {
 public:
  explicit Rounder(const Format& format) : format_(format), shift_(std::ldexp(1.5, 53 - format.bits)) {}

  double operator()(double value) const {
    constexpr std::uint64_t kExponent = 0x7FF0000000000000;
    if (!(std::abs(value) <= format_.largest)) return roundTo(format_.precision, value);
    const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & kExponent);
    const double large = shift_ * std::max(power, format_.smallestNormal);
    return (value + large) - large;
  }

 private:
  const Format& format_;
  double shift_;
};

// The terms of a sum with alpha, each rounded, and the sum of their squares.
struct NarrowTerms {
  std::vector<double> values;
  double addends;
  double squares = 0;
};

NarrowTerms narrowTermsOf(const Sum& sum, const Rounder& round) {
  NarrowTerms terms{{}, round(sum.beta * sum.addend + sum.bias)};
  for (const Term& term : sum.terms) {
    const double value = terms.values.emplace_back(round(sum.alpha * term.left * term.right));
    terms.squares += value * value;
  }
  return terms;
}

PlainRun runInLanes(const NarrowTerms& terms, const Format& format, const PlainOrder& order) {
  const Rounder round(format);
  double squares = terms.squares;
  double peak = 0;
  const auto add = [&](double& partial, double value) {
    if (value == 0) return;
    partial = round(partial + value);
    squares += partial * partial;
    peak = std::max(peak, std::abs(partial));
  };
  const bool startsFromOld = order.scaling == Scaling::kOntoOld;
  std::vector<double> partials(order.lanes);
  if (startsFromOld) partials[0] = terms.addends;
  const Index length = std::ssize(terms.values);
  for (Index step = 0, lane = 0; step < length; ++step, lane = lane + 1 == order.lanes ? 0 : lane + 1) {
    add(partials[lane], terms.values[order.isBackward ? length - 1 - step : step]);
  }
  double total = startsFromOld ? 0 : terms.addends;
  for (const double partial : partials) add(total, partial);
  return {order, total, format.roundoff * std::sqrt(squares), peak};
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

bool hasPartOverflowingTo(double value, const Sum& sum, double largest) {
  const auto overflowsToward = [&](double direction) {
    double run = 0;
    double furthest = 0;
    for (const Term& term : sum.terms) {
      run = std::max(run + direction * sum.alpha * term.left * term.right, 0.0);
      furthest = std::max(furthest, run);
    }
    const double addends = std::max(direction * sum.beta * sum.addend, 0.0) + std::max(direction * sum.bias, 0.0);
    const double beforeAlpha = sum.alpha == 0 ? 0 : furthest / std::abs(sum.alpha);
    return kGrowthByRounding * std::max(furthest + addends, beforeAlpha) > largest;
  };
  return (value < 0 || overflowsToward(1)) && (value > 0 || overflowsToward(-1));
}

bool runNarrowOrders(const Sum& sum, Precision accumulator, const std::function<bool(const PlainRun&)>& isEnough) {
  const Format& format = formatOf(accumulator);
  const NarrowTerms terms = narrowTermsOf(sum, Rounder(format));
  for (const Scaling scaling : {Scaling::kOfTerms, Scaling::kOntoOld}) {
    if (scaling == Scaling::kOntoOld && terms.addends == 0) break;
    for (const int lanes : kUsualLanes) {
      for (const bool isBackward : {false, true}) {
        if (isEnough(runInLanes(terms, format, {lanes, isBackward, scaling}))) return true;
      }
    }
  }
  return false;
}

}  // namespace gpuconform
