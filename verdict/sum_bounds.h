#pragma once

#include "gpuconform/verdict/rules.h"

namespace gpuconform {

/// The roundings of a sum beside those of its terms: alpha, beta and the last addition.
inline constexpr int kExtraRoundings = 3;

/// Whether the inputs and the sums of a case lie in the range of half precision.
bool fitsHalf(const Case& anyCase);

/// The bounds on one element of a sum op, for a standard and a case. docs/pass-rule.md derives them.
/// `count` is the number of non-zero terms.
class SumBounds {
 public:
  SumBounds(const Case& anyCase, const Standard& standard);

  /// The row of the rule for this case. Under TF32, inputs wider than 11 bits are not exact.
  [[nodiscard]] Terms row() const { return row_; }
  [[nodiscard]] bool isTf32() const { return isTf32_; }

  /// Set if the classic relative test takes the place of the bounded rows.
  [[nodiscard]] const Threshold* relative() const { return relative_; }

  /// The expected size of d / (|E| + 2Q) on random signs.
  [[nodiscard]] double unit(double count) const;

  /// The most that d / (|E| + 2Q) may be on random signs, or d / L on anything else.
  [[nodiscard]] Measure limit(Terms row, double count) const;
  [[nodiscard]] const Threshold& rms() const { return rms_; }

  /// What underflow may add to d.
  [[nodiscard]] double slack(double count) const { return (count + kExtraRoundings) * format_.smallestSubnormal; }

  /// Judges one element by the definition of its sum.
  [[nodiscard]] Examination examine(const Sum& sum, double expected, double actual, bool isSumOfSquares) const;

 private:
  [[nodiscard]] long double flushable(const Sum& sum) const;

  Precision precision_;
  Format format_;
  Terms row_;
  bool hasRandomIntegers_;
  bool isHalf_;
  bool isTf32_;
  bool mayFlush_;
  const Threshold& scaled_;
  const Threshold& worstCase_;
  const Threshold& rms_;
  const Threshold* relative_ = nullptr;
};

}  // namespace gpuconform
