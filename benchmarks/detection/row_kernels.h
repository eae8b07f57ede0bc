#pragma once

#include <cmath>
#include <functional>
#include <span>

#include "reference/row_ops.h"
#include "specimen.h"

// Host kernels for the row ops, in the styles that real ones have, and with switches for their faults.

namespace gpuconform::detection {

/// Adds up terms in some order, rounding to `type`.
using Adder = std::function<double(std::span<const double> terms, Precision type)>;

double forwards(std::span<const double> terms, Precision type);
double backwards(std::span<const double> terms, Precision type);
double inPairs(std::span<const double> terms, Precision type);
Adder inLanesOf(int lanes);

/// Float for double, bfloat16 for float, and a narrow type itself.
Precision narrowerThan(Precision inputs);

/// One line of x, as a kernel meets it.
struct Line {
  const Case& anyCase;
  const std::vector<Array>& operands;
  Row x;

  template <class Op>
  [[nodiscard]] const Op& op() const {
    return *partOf<Op>(anyCase);
  }
  [[nodiscard]] Precision wide() const { return wideTypeOf(precisionOf(anyCase)); }
  [[nodiscard]] Index length() const { return std::ssize(x); }

  /// Kernels work in double, and round each step.
  [[nodiscard]] double step(double value) const { return roundTo(wide(), value); }
};

using LineKernel = std::function<Row(Line&)>;
RowKernel onLines(const LineKernel& kernel);

/// `accumulator` gives the type of the sums for a type of inputs.
LineKernel reducing(const Adder& add, Precision (*accumulator)(Precision) = wideTypeOf);

/// The carry into a block is `carry(the last carry, the total of the last block)`.
LineKernel scanningInBlocks(Index block, Precision (*accumulator)(Precision) = wideTypeOf,
                            const std::function<double(double, double)>& carry = std::plus());

struct SoftmaxStyle {
  Adder add = forwards;
  Index block = 0;  ///< of an online softmax; 0 takes the maximum first
  bool usesExp2 = false;

  // Faults.
  bool subtractsMaximum = true;
  bool rescalesSum = true;
  bool rescalesOutputs = true;
  bool guardsMasked = true;
  Index padsTo = 1;
  Precision (*accumulator)(Precision) = wideTypeOf;
};
LineKernel softmaxIn(const SoftmaxStyle& style);

struct NormStyle {
  enum class Variance : std::uint8_t { kTwoPasses, kWelford, kOnePass };

  Adder add = forwards;
  Variance variance = Variance::kTwoPasses;
  bool foldsMean = false;  ///< into the bias: x * a + (b - mean * a)

  // Faults.
  double (*deviation)(double variance, double eps, double n) = [](double meanSquare, double eps, double) {
    return std::sqrt(meanSquare + eps);
  };
  bool squaresInHalf = false;
  bool roundsBeforeWeight = false;
};
LineKernel normIn(const NormStyle& style);

struct AttentionStyle {
  Index block = 64;
  bool isBackward = false;
  bool normalisesFirst = false;  ///< the weights, by the sum so far, before they are rounded
  bool usesExp2 = false;
  double aboveMaximum = 0;  ///< what it subtracts besides, which keeps the largest weight from being 1

  // Faults.
  std::function<void(Attention&, Query&)> misread = [](Attention&, Query&) {};
  double (*finish)(const Attention&, double output) = [](const Attention&, double output) { return output; };
  Index padsTo = 1;
  double addedToHiddenKeys = 0;  ///< that `misread` lets a query see
  double lowestOfMask = -HUGE_VAL;
  bool roundsScores = false;
  bool valuesInHalf = false;
  bool dividesInHalf = false;
  bool guardsMasked = true;
  Precision (*accumulator)(Precision) = wideTypeOf;
};
RowKernel attentionIn(const AttentionStyle& style);

/// As a framework gives it without a fused kernel.
inline const AttentionStyle kEagerAttention = {.block = Index{1} << 40, .normalisesFirst = true, .roundsScores = true};

/// `function(fn, x, wide type)`.
RowKernel onElements(const std::function<double(UnaryFunction, double, Precision)>& function);

/// By the C library, in that type.
double byLibrary(UnaryFunction fn, double x, Precision wide);

}  // namespace gpuconform::detection
