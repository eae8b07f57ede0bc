#pragma once

#include <optional>

#include "gpuconform/ops/array.h"

namespace gpuconform {

/// Of the finite values of an array without gaps.
struct ResultSize {
  double largest = 0;
  double rms = 0;
};
ResultSize sizeOfResult(const Array& values);

/// How many bits of `type` a result keeps: those in which it agrees with the expected one, by the RMS of the finite
/// errors and values. Nothing if that says nothing, as for integers or zeros.
std::optional<double> bitsInCommon(const Array& expected, const Array& actual, Precision type);

}  // namespace gpuconform
