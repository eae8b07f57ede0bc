#include <algorithm>
#include <cmath>

#include "src/oracle/rows/formula.h"

namespace gpuconform::rows {
namespace {

// An online softmax multiplies its sum whenever it meets a new maximum. On a sorted line that is at every element, and
// each time by the same rounded factor. This adds up the shares of the whole sum that are so rounded.
double sharesRescaled(const Row& weights) {
  double most = 0;
  for (const bool isBackward : {false, true}) {
    double largest = 0;
    double soFar = 0;
    double rescaled = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double weight = weights[isBackward ? weights.size() - 1 - i : i];
      if (weight > largest) rescaled += soFar;
      largest = std::max(largest, weight);
      soFar += weight;
    }
    most = std::max(most, rescaled);
  }
  return most;
}

class SoftmaxFormula final : public LineFormula {
 public:
  SoftmaxFormula(const Softmax& op, const Array& x) : LineFormula(x, op.axis), op_(op) {}

  [[nodiscard]] int axis() const override { return static_cast<int>(op_.axis); }
  [[nodiscard]] WideRow define(Index row) const override { return gpuconform::define(op_, line(row)); }

  // However wrong the powers are, each is a share of their sum. Code need not expect our largest families, but a NaN on
  // a user's own data spoils their model.
  [[nodiscard]] bool mayComeOfLoss(Index /*column*/, double actual) const override {
    if (!std::isfinite(actual) && !hasSources(op_)) return true;
    return op_.log ? !std::isnan(actual) : actual >= 0 && actual <= 1;
  }

 private:
  void estimateRow(const Row& x, const Leniency& leniency, Effort effort,
                   std::span<Estimate> estimates) const override {
    const bool hasNan = std::ranges::any_of(x, [](double value) { return std::isnan(value); });
    const double largest = x.empty() ? 0 : std::ranges::max(x);
    if (hasNan || std::isinf(largest)) {
      for (std::size_t i = 0; i < x.size(); ++i) estimates[i] = {.value = NAN, .isFree = !hasNan || x[i] == -HUGE_VAL};
      return;
    }
    const WideRow y = evaluate(op_, x);
    const double u = leniency.steps->roundoff;
    const double ofSum = std::max(leniency.ofSum(std::ssize(x)), errorOfSum(x, largest, leniency, effort));
    // Code may multiply by log2(e) before it subtracts the maximum. Where that leaves few digits, code that subtracts
    // first still passes, and nothing is said of other code.
    constexpr double kMostErrorOfExponent = 0x1p-4;
    const bool isFarOut = leniency.wide->roundoff * std::abs(largest) > kMostErrorOfExponent;
    const double tiny = std::max(leniency.wide->smallestNormal, leniency.tiny());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double distance = largest - x[i];
      const double ofExponent = leniency.wide->roundoff * (isFarOut ? distance : std::abs(x[i]) + std::abs(largest)) +
                                (leniency.steps != leniency.wide ? u * distance : 0);
      const double relative = ofSum + ofExponent + 4 * u;
      const auto size = static_cast<double>(std::abs(y[i]));
      estimates[i] = {.value = y[i], .excuse = isFarOut ? Excuse::kIfFormulaSaysSo : Excuse::kNever};
      if (x[i] != -HUGE_VAL)
        estimates[i].unit = op_.log ? relative + u * size : (size > 0 ? size * relative : 0) + tiny;
    }
  }

  // Over the sum.
  static double errorOfSum(const Row& x, double largest, const Leniency& leniency, Effort effort) {
    if (effort == Effort::kNone) return 0;
    Row powers = x;
    double sum = 0;
    for (double& power : powers) sum += power = std::exp(power - largest);
    return (leniency.ofPlainOrders(powers, effort) + leniency.accumulator->roundoff / 2 * sharesRescaled(powers)) / sum;
  }

  Softmax op_;
};

}  // namespace

std::unique_ptr<Formula> formulaOf(const Softmax& op, const std::vector<Array>& operands) {
  return std::make_unique<SoftmaxFormula>(op, operands[0]);
}

}  // namespace gpuconform::rows
