#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "gpuconform/ops/array.h"

namespace gpuconform {

/// What a file or a literal holds, in the precision of a case.
struct Loaded {
  Array array;
  bool rounded = false;  ///< whether that precision changed a value
  bool isBoolean = false;

  void set(Index position, long double value) {
    const double stored = roundTo(array.precision(), value);
    rounded = rounded || !sameValue<long double>(stored, value);
    array.set(position, stored);
  }
};

/// The value of `precision` that is nearest to `digits`, which read as `asDouble`. Casting that is right, except
/// where the first rounding has made a tie.
inline double nearestTo(std::string_view digits, double asDouble, Precision precision) {
  const double cast = roundTo(precision, asDouble);
  if (precision != Precision::kFloat) return cast;  // a narrow type would need over 15 digits for such a tie
  const bool mayBeTie =
      std::isfinite(asDouble) && cast != asDouble && significantBits(asDouble) <= formatOf(precision).bits + 1;
  return mayBeTie ? std::strtof(std::string(digits).c_str(), nullptr) : cast;
}

}  // namespace gpuconform
