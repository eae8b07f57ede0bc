#pragma once

#include "gpuconform/ops/array.h"

namespace gpuconform {

/// Of the finite values of an array without gaps.
struct ResultSize {
  double largest = 0;
  double rms = 0;
};
ResultSize sizeOfResult(const Array& values);

}  // namespace gpuconform
