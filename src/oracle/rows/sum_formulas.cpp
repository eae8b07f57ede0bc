#include <algorithm>
#include <cmath>

#include "src/oracle/rows/formula.h"

// Reductions and scans.

namespace gpuconform::rows {
namespace {

// The sizes of the terms of a sum so far.
class Prefix {
 public:
  void add(double term) {
    if (term == 0 || !std::isfinite(term)) return;
    ++count_;
    absolute_ += std::abs(term);
    squares_ += static_cast<long double>(term) * term;
    // Once no type has room for the sum, a finer quantum changes nothing.
    if (absolute_ <= 0x1p53L * quantum_) quantum_ = std::min(quantum_, lowestBit(term));
  }

  // `ofPlainOrders` is the unit that those give. With a `rounding` of the terms or of the sum, nothing is exact.
  [[nodiscard]] Estimate estimateOf(long double sum, const Leniency& leniency, double ofPlainOrders,
                                    bool rounding) const {
    Estimate estimate{sum};
    if (absolute_ > leniency.range->largest) estimate.excuse = Excuse::kIfNotFinite;
    const bool isOrderFree = absolute_ * leniency.steps->roundoff <= quantum_ && quantum_ >= leniency.tiny();
    if ((isOrderFree && !rounding) || !std::isfinite(sum)) return estimate;
    const auto count = static_cast<double>(count_);
    const long double ofRandomSigns = leniency.ofSum(count_) * (std::abs(sum) + 2 * std::sqrt(squares_));
    const long double worstCase =
        (leniency.accumulator->roundoff * (count + (rounding ? 1 : 0)) / 2 + leniency.ofPartials) * absolute_;
    const double underflow = leniency.flushes || rounding ? count * leniency.tiny() : 0;
    estimate.unit =
        static_cast<double>(std::min(std::max<long double>(ofRandomSigns, ofPlainOrders), worstCase)) + underflow;
    return estimate;
  }

 private:
  Index count_ = 0;
  long double absolute_ = 0;
  long double squares_ = 0;
  double quantum_ = HUGE_VAL;
};

class ReduceFormula final : public LineFormula {
 public:
  ReduceFormula(const Reduce& op, const Array& x) : LineFormula(x, op.axis), op_(op) {}

  [[nodiscard]] int axis() const override { return Rows::kNoAxis; }
  [[nodiscard]] WideRow define(Index row) const override { return gpuconform::define(op_, line(row)); }

  [[nodiscard]] bool isAlsoRight(Index row, double actual) const override {
    const bool isInLine = actual >= 0 && actual < static_cast<double>(op_.sumLength());
    if (op_.fn != Reduction::kArgmax || !isInLine) return false;
    const Row x = line(row);
    return sameValue(x[static_cast<Index>(actual)], x[static_cast<Index>(gpuconform::define(op_, x)[0])]);
  }

 private:
  void estimateRow(const Row& x, const Leniency& leniency, Effort effort,
                   std::span<Estimate> estimates) const override {
    const long double value = evaluate(op_, x)[0];
    if (!op_.addsUp()) {
      const bool isPosition = op_.fn == Reduction::kArgmax;
      estimates[0] = {.value = value, .isPlaceOfNonfinite = isPosition && !std::isfinite(x[static_cast<Index>(value)])};
      return;
    }
    Prefix terms;
    for (const double term : x) terms.add(term);
    // A mean may divide the sum, each term, or at each step.
    const bool isMean = op_.fn == Reduction::kMean;
    const double divisor = isMean ? static_cast<double>(x.size()) : 1;
    const double ofPlainOrders =
        isMean ? leniency.ofPlainMeans(x, effort) * divisor : leniency.ofPlainOrders(x, effort);
    Estimate estimate = terms.estimateOf(value * divisor, leniency, ofPlainOrders, isMean).around(value);
    if (isMean && estimate.unit > 0) estimate.unit = estimate.unit / divisor + leniency.tiny() * divisor;
    estimates[0] = estimate;
  }

  Reduce op_;
};

class ScanFormula final : public LineFormula {
 public:
  ScanFormula(const Scan& op, const Array& x) : LineFormula(x, op.axis), op_(op) {}

  [[nodiscard]] int axis() const override { return static_cast<int>(op_.axis); }
  [[nodiscard]] WideRow define(Index row) const override { return gpuconform::define(op_, line(row)); }

 private:
  void estimateRow(const Row& x, const Leniency& leniency, Effort effort,
                   std::span<Estimate> estimates) const override {
    const WideRow sums = evaluate(op_, x);
    const Row ofPlainOrders = leniency.ofPlainPrefixes(x, effort);
    Prefix terms;
    for (std::size_t i = 0; i < x.size(); ++i) {
      terms.add(x[i]);
      estimates[i] = terms.estimateOf(sums[i], leniency, ofPlainOrders[i], false);
    }
  }

  Scan op_;
};

}  // namespace

std::unique_ptr<Formula> formulaOf(const Reduce& op, const std::vector<Array>& operands) {
  return std::make_unique<ReduceFormula>(op, operands[0]);
}

std::unique_ptr<Formula> formulaOf(const Scan& op, const std::vector<Array>& operands) {
  return std::make_unique<ScanFormula>(op, operands[0]);
}

}  // namespace gpuconform::rows
