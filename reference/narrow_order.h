#pragma once

#include <limits>

#include "reference/plain_order.h"

// The ways to add up a sum that only narrow types have.

namespace gpuconform {

/// A tensor core as a model. It takes some exact products and the running sum, cuts each toward zero at a number of
/// bits below the largest exponent among them, adds them, and cuts the result.
struct TensorCore {
  static constexpr Index kNever = std::numeric_limits<Index>::max();

  Index termsAtOnce;
  int fractionBits;
  int sumBits;
  Index promotesAfter = kNever;  ///< so many terms, the sum is added to one in float and starts again
};

/// That of Hopper, for inputs of a narrow floating-point type.
constexpr TensorCore tensorCoreOf(Precision inputs) {
  return isFp8(inputs) ? TensorCore{32, 13, 14, 128} : TensorCore{16, 25, 24};
}

/// Alpha, beta and the bias follow in float.
double sumOnTensorCore(const Sum& sum, const TensorCore& core, bool isBackward = false);

/// Whether a run of neighbouring terms, before or after alpha, passes `largest` in the direction of the infinity
/// `value`. For NaN there must be one in each direction.
bool hasPartOverflowingTo(double value, const Sum& sum, double largest);

/// As runPlainOrders() with the usual lanes, in a narrow type. Returns whether `isEnough` was satisfied.
bool runNarrowOrders(const Sum& sum, Precision accumulator, const std::function<bool(const PlainRun&)>& isEnough);

}  // namespace gpuconform
