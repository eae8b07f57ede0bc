#pragma once

#include "gpuconform/ops/case.h"
#include "reference/narrow_order.h"

namespace gpuconform {

/// How a tensor core steps through the sums of a case. Zeros take up room in its steps, and each step that holds a term
/// cuts the sum.
class Stepping {
 public:
  Stepping() = default;
  Stepping(const Case& anyCase, const TensorCore& core);

  /// Of a sum with `n` terms that are not zero.
  [[nodiscard]] double cutsOf(double n) const;

  /// If the listed terms of a sum are spread evenly over the steps.
  [[nodiscard]] Index termsInEachStep(Index terms) const;

 private:
  double mostSteps_ = 0;
  double stepsPerTerm_ = 0;  // where all steps are as full as the op's shape allows
  bool areZerosScattered_ = false;
};

}  // namespace gpuconform
