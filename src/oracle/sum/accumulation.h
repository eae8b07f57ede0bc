#pragma once

#include <functional>
#include <optional>

#include "gpuconform/ops/case.h"
#include "reference/narrow_order.h"
#include "src/oracle/pass_rule.h"
#include "src/oracle/sum/stepping.h"

namespace gpuconform {

/// What a subject may do to a sum of narrow inputs beyond a plain loop in float, by its class. It adds nothing on wide
/// or integer inputs. src/oracle/README.md derives the bounds; `n` counts the roundings of a sum.
class Accumulation {
 public:
  Accumulation(const Case& anyCase, const Standard& standard);

  /// To which each addition is rounded.
  [[nodiscard]] const Format& steps() const { return *steps_; }

  /// In which the steps may overflow and underflow.
  [[nodiscard]] const Format& range() const { return partials_ != nullptr ? *partials_ : *steps_; }

  /// In which a sum must be exact for all orders to agree; it must also fit the tensor core.
  [[nodiscard]] Format roomForExactSums() const;
  [[nodiscard]] bool fitsTensorCore(const Sum& sum) const;

  /// Whether that is less than the input families count on.
  [[nodiscard]] bool hasLessRoomThanItsType() const;

  /// If so, a sum with one rounding has two right answers.
  [[nodiscard]] bool mayCut() const { return core_.has_value(); }

  [[nodiscard]] bool isLoosened() const { return isLoosened_; }

  /// What it adds to the bounds on d / S and on d / L.
  [[nodiscard]] double onRandomSigns(double n) const;
  [[nodiscard]] double inWorstCase(double n) const;

  /// What cuts add to d where the terms mostly have one sign, given the value and L.
  [[nodiscard]] long double onEqualSigns(double n, long double value, long double absolute) const;

  /// What they add because a subnormal factor is aligned as if it were the smallest normal number.
  [[nodiscard]] long double besideSubnormals(double n, const Sum& sum) const;

  /// What rounded partial sums add where they stray further than those of random signs.
  [[nodiscard]] long double ofLargePartials(const Sum& sum) const;

  /// The orders that it has beside the plain ones. Returns whether `isEnough` was satisfied.
  bool runOrders(const Sum& sum, const std::function<bool(const PlainRun&)>& isEnough) const;

 private:
  // The terms that are added up in fewer bits than float's, and the roundoff of those.
  [[nodiscard]] double shortSumError(double n) const;

  const Format* steps_;
  const Format* partials_ = nullptr;
  double splits_;
  std::optional<TensorCore> core_;
  Stepping stepping_;
  bool isLoosened_ = false;
  // From the tolerances.
  double drift_ = 0;
  double driftOnEqualSigns_ = 0;
  double ofShortSums_ = 0;
  double ofPartials_ = 0;
};

}  // namespace gpuconform
