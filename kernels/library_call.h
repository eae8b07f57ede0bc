#pragma once

#include <limits>
#include <type_traits>

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// Whichever of a library's two functions or constants is for T.
template <class T, class ForFloat, class ForDouble>
constexpr auto pick(ForFloat forFloat, ForDouble forDouble) {
  if constexpr (std::is_same_v<T, float>) {
    return forFloat;
  } else {
    static_assert(std::is_same_v<T, double>);
    return forDouble;
  }
}

/// A size in the integer type that a library takes.
template <class Integer = int>
Integer narrow(Index size) {
  if (size > std::numeric_limits<Integer>::max())
    throw Unsupported("a size does not fit the library's 32-bit integers");
  return static_cast<Integer>(size);
}

}  // namespace gpuconform
