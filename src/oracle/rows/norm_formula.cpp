#include <algorithm>
#include <cmath>

#include "src/oracle/rows/formula.h"

namespace gpuconform::rows {
namespace {

class NormFormula final : public LineFormula {
 public:
  NormFormula(const NormOp& op, const std::vector<Array>& operands)
      : LineFormula(operands[0], 1), op_(op), weights_(operands), eps_(roundTo(wideTypeOf(op.precision), op.eps)) {}

  [[nodiscard]] int axis() const override { return 1; }

  [[nodiscard]] WideRow define(Index row) const override {
    const NormInputs inputs{line(row), weights_.weight, weights_.bias};
    const MeanAndVariance moments = defineMoments(inputs);
    return defineNorm(inputs, moments.mean, std::sqrt(moments.variance + eps_));
  }

  // An infinite deviation leaves the bias alone.
  [[nodiscard]] bool mayComeOfLoss(Index column, double actual) const override {
    return !std::isfinite(actual) || actual == roundTo(op_.outputType(), weights_.bias ? (*weights_.bias)[column] : 0);
  }

 private:
  void estimateRow(const Row& x, const Leniency& leniency, Effort effort,
                   std::span<Estimate> estimates) const override {
    const Normalised row = evaluate(op_, {x, weights_.weight, weights_.bias});
    const long double deviation = std::sqrt(row.variance + eps_);
    if (!std::isfinite(deviation) || deviation == 0) {
      // An infinity makes 0 or NaN of the other elements, as the formula is arranged.
      for (std::size_t i = 0; i < x.size(); ++i)
        estimates[i] = {.value = row.y[i], .isFree = deviation == 0, .mayBeNan = true};
      return;
    }
    const auto n = static_cast<double>(x.size());
    const double u = leniency.steps->roundoff;
    const auto mean = static_cast<double>(row.mean);
    double ofMean = 0;  // over the deviation
    if (weights_.bias) {
      const double ofSum = std::max(leniency.ofSum(std::ssize(x)) * std::abs(mean), leniency.ofPlainMeans(x, effort));
      ofMean = static_cast<double>((ofSum + leniency.tiny()) / deviation) + u;
    }
    const double ofDeviation =
        std::max(leniency.ofSum(std::ssize(x)), errorOfSquares(x, mean, deviation, leniency, effort)) +
        static_cast<double>(leniency.tiny() / deviation / deviation);
    const bool mayOverflow = n * (row.variance + std::abs(row.mean)) > leniency.accumulator->largest ||
                             (leniency.steps != leniency.wide && n * row.variance > leniency.range->largest);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const auto z = static_cast<double>(std::abs(x[i] - row.mean) / deviation);
      const double weight = std::abs(weights_.weight[i]);
      const double unit = weight * (ofMean * (1 + z) + (ofDeviation + 4 * u) * z) +
                          (weights_.bias ? u * std::abs((*weights_.bias)[i]) : 0) + (1 + weight) * leniency.tiny();
      estimates[i] = {.value = row.y[i],
                      .unit = unit,
                      .mayBeNan = !std::isfinite(weight),
                      .excuse = mayOverflow ? Excuse::kIfFormulaSaysSo : Excuse::kNever};
    }
  }

  // What the error of their mean makes of the deviation, over that.
  static double errorOfSquares(const Row& x, double mean, long double deviation, const Leniency& leniency,
                               Effort effort) {
    if (effort == Effort::kNone) return 0;
    Row squares = x;
    for (double& each : squares) each = (each - mean) * (each - mean);
    return static_cast<double>(leniency.ofPlainMeans(squares, effort) / (2 * deviation * deviation));
  }

  NormOp op_;
  NormWeights weights_;
  double eps_;
};

}  // namespace

NormWeights::NormWeights(const std::vector<Array>& operands) : weight(Rows(operands[1], 0)[0]) {
  if (operands.size() == LayerNorm::kOperands) bias = Rows(operands[2], 0)[0];
}

std::unique_ptr<Formula> formulaOf(const NormOp& op, const std::vector<Array>& operands) {
  return std::make_unique<NormFormula>(op, operands);
}

}  // namespace gpuconform::rows
