#pragma once

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/traits.h"
#include "src/tensor/rows.h"

namespace gpuconform::rows {

/// How hard to look for a correct order of operations that errs as much as the subject.
enum class Effort : std::uint8_t { kNone, kUsualOrders, kAllOrders };

/// How precisely a subject's class holds it to compute.
struct Leniency {
  Leniency(const Case& anyCase, const Traits& traits);

  const Format* wide;
  const Format* steps;  ///< of the results on the way, apart from running sums
  const Format* range;  ///< within which those must lie
  const Format* accumulator;
  double ofPartials = 0;  ///< what partial sums in a narrow type add to ofSum()
  double ofFactors = 0;   ///< the relative error to which the factors of a product may be narrowed
  bool approximates;
  bool flushes;

  bool operator==(const Leniency&) const = default;

  /// Whether all steps are in the wide type.
  [[nodiscard]] bool isStrict() const { return steps == wide && accumulator == wide && ofFactors == 0; }

  /// What a step may lose by underflow.
  [[nodiscard]] double tiny() const { return flushes ? range->smallestNormal : range->smallestSubnormal; }

  /// The unit of the error of a sum over its size, if the roundings are independent.
  [[nodiscard]] double ofSum(Index terms) const;

  /// The unit of the error of a sum, from what plain orders make of its own terms. It is 0 without an effort.
  [[nodiscard]] double ofPlainOrders(const Row& terms, Effort effort) const;
  /// The same for their mean, which may also divide each term, or be kept up term by term.
  [[nodiscard]] double ofPlainMeans(const Row& terms, Effort effort) const;
  /// The same for each prefix of the sum.
  [[nodiscard]] Row ofPlainPrefixes(const Row& terms, Effort effort) const;
};

}  // namespace gpuconform::rows
