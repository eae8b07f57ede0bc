#pragma once

#include <optional>

#include "gpuconform/ops/case.h"
#include "reference/epilogue.h"
#include "src/oracle/pass_rule.h"

namespace gpuconform {

/// Undoes the last steps of a sum op: the activation, and the rounding to the output's type. Of all the sums that would
/// end in a stored value it finds the one nearest to Eigen's, E. That is within B of E exactly where the stored value
/// lies between what E - B and E + B end in, so these steps buy no slack of their own.
class Unrounding {
 public:
  Unrounding(const Case& anyCase, const Standard& standard);

  /// Nothing if no sum ends in `stored`, as none does in a negative value under ReLU.
  [[nodiscard]] std::optional<double> sumBehind(double stored, double expected) const;

  /// What an inexact activation may add to the error of an output whose sum is of this size.
  [[nodiscard]] double errorOfActivation(double sum) const;

 private:
  // The numbers of the wide type that round to `stored`.
  [[nodiscard]] Interval roundingTo(double stored) const;
  [[nodiscard]] double nextWide(double value, double toward) const;
  [[nodiscard]] double nearestSumInto(Interval target, double expected) const;
  [[nodiscard]] std::optional<double> integerBehind(double stored, double expected) const;

  const Format& output_;
  const Format& wide_;
  Activation activation_;
  double errorOfGelu_ = 0;
  bool mayFlush_;
  bool overflowsOnTheWay_;  // no later than the output does
};

}  // namespace gpuconform
