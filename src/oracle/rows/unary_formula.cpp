#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "src/oracle/rows/formula.h"
#include "src/tensor/ulp.h"

namespace gpuconform::rows {
namespace {

using enum UnaryFunction;

bool isAmong(UnaryFunction fn, std::initializer_list<UnaryFunction> some) { return std::ranges::count(some, fn) > 0; }

// A gate that is computed as (1 + tanh) / 2 errs absolutely, until it saturates well before this.
double gatedSize(double x) { return std::min(std::abs(x), 64.0); }

// What CUDA's manual gives for its intrinsics, and what follows for the functions that are built from them.
double boundOfIntrinsic(UnaryFunction fn, double x, double size, double ulp) {
  constexpr double kOfTanh = 0x1p-11;
  const double ofExp = (2 + std::floor(std::min(1.173 * std::abs(x), 256.0))) * ulp;
  // Beyond pi the manual says only that it is larger. Reducing the argument in float adds this.
  const double ofReduction = std::abs(x) > std::numbers::pi ? 0x1p-22 * std::abs(x) : 0;
  switch (fn) {
    case kExp:
      return ofExp;
    case kLog:
      return x >= 0.5 && x <= 2 ? std::exp2(-21.41) : 3 * ulp;
    case kSin:
      return std::min(std::exp2(-21.41) + ofReduction, 2.0);
    case kCos:
      return std::min(std::exp2(-21.19) + ofReduction, 2.0);
    case kTanh:
      return std::max(kOfTanh * size, ulp);
    case kSqrt:
      return ulp;
    case kRsqrt:
      return 2 * ulp;
    case kSigmoid:
      return kOfTanh / 2;
    case kGelu:  // by a short polynomial for erf, as vector libraries have it
      return 4 * ulp + 0x1p-21 * gatedSize(x);
    default:
      return 4 * ulp + kOfTanh / 2 * gatedSize(x);
  }
}

class UnaryFormula final : public Formula {
 public:
  UnaryFormula(const Unary& op, Array x)
      : op_(op),
        x_(std::move(x)),
        isGated_(isAmong(op.fn, {kSilu, kGelu, kGeluTanh})),
        hasIntrinsic_(!isAmong(op.fn, {kExpm1, kLog1p, kErf, kRelu, kSign})) {}

  [[nodiscard]] int axis() const override { return Rows::kNoAxis; }
  [[nodiscard]] Index rowsAtOnce() const override { return kBlockSize / 4; }
  [[nodiscard]] WideRow define(Index row) const override { return {gpuconform::define(op_.fn, x_[op_.offset + row])}; }

  [[nodiscard]] std::string_view thresholdKey(const Leniency& leniency) const override {
    return leniency.approximates && hasIntrinsic_ ? "fast_math" : nameOf(op_.fn);
  }

  [[nodiscard]] std::string describe(Index row) const override {
    return fmt::format(" for x = {}", shortestText(op_.precision, x_[op_.offset + row]));
  }

  [[nodiscard]] Estimates estimate(Index first, Index count, const Leniency& leniency,
                                   Effort /*effort*/) const override {
    Row x(count);
    x_.read(op_.offset + first, x);
    const WideRow y = evaluate(op_, x);
    Estimates all(count);
    for (Index i = 0; i < count; ++i) {
      all[i].value = y[i];
      bound(all[i], x[i], leniency);
      all[i].mayBePoison = std::isnan(x[i]) && x_.isPoisoned(op_.offset + first + i);
    }
    return all;
  }

 private:
  // In place, since a copy of a long double costs more than all else here.
  void bound(Estimate& estimate, double x, const Leniency& leniency) const {
    const UnaryFunction fn = op_.fn;
    if (fn == kRelu || fn == kSign) {
      estimate.mayBeZero = std::isnan(x);
      return;
    }
    const auto y = static_cast<double>(estimate.value);
    if (std::isnan(y)) return;
    const Format& steps = *leniency.steps;
    const double size = std::min(std::abs(y), steps.largest);
    const double ulp = std::max(ulpIn(steps, size), leniency.range->smallestSubnormal);
    const bool isApproximate = leniency.approximates && hasIntrinsic_;
    const double ofGate = isGated_ ? steps.roundoff * gatedSize(x) : 0;
    estimate.unit = isApproximate ? boundOfIntrinsic(fn, x, size, ulp) : ulp + ofGate;
    estimate.mayBeNan = isGated_ && x == -HUGE_VAL;
    estimate.mayBeZero =
        fn == kSigmoid && estimate.value * leniency.range->largest < 1;  // 1 / (1 + exp(-x)) overflows on the way
    estimate.hasSignedZero = x == 0 && estimate.value == 0 && !isGated_ && !isApproximate;
  }

  Unary op_;
  Array x_;
  bool isGated_;
  bool hasIntrinsic_;
};

}  // namespace

std::unique_ptr<Formula> formulaOf(const Unary& op, const std::vector<Array>& operands) {
  return std::make_unique<UnaryFormula>(op, operands[0]);
}

}  // namespace gpuconform::rows
