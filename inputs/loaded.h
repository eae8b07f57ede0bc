#pragma once

#include "gpuconform/ops/array.h"

namespace gpuconform {

/// What a file or a literal holds, in the precision of a case.
struct Loaded {
  Array array;
  bool rounded = false;  ///< whether that precision changed a value

  void set(Index position, long double value) {
    const double stored = roundTo(array.precision(), value);
    rounded = rounded || !sameValue<long double>(stored, value);
    array.set(position, stored);
  }
};

}  // namespace gpuconform
