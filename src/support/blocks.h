#pragma once

#include <type_traits>

#include "gpuconform/ops/index.h"

namespace gpuconform {

/// Work is cut into blocks of a fixed size, so that no result depends on the number of threads.
inline constexpr Index kBlockSize = Index{1} << 15;

/// How many parts of `size` it takes to cover `count`.
constexpr Index partsOf(Index count, Index size) { return (count + size - 1) / size; }

/// To a multiple of `unit`.
template <class Integer>
constexpr Integer roundUp(Integer count, std::type_identity_t<Integer> unit) {
  return (count + unit - 1) / unit * unit;
}

}  // namespace gpuconform
