#pragma once

#include <cstdint>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// The instructions that host loops are built for. The baseline is what the compiler's flags allow.
enum class VectorUnit : std::uint8_t { kBaseline, kAvx2, kAvx512 };
inline Names namesOf(VectorUnit /*tag*/) { return {"baseline", "avx2", "avx512"}; }

/// The widest that this CPU has, or the one that GPUCONFORM_VECTOR_UNIT names if that is narrower.
VectorUnit vectorUnit();

namespace detail {

// Only what is inlined here gets the wider instructions, so no function that other code shares can contain them.
#ifdef __x86_64__
template <class Function>
[[gnu::flatten, gnu::target("avx2,fma")]] auto withAvx2(Function function) {
  return function();
}

template <class Function>
[[gnu::flatten, gnu::target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")]] auto withAvx512(Function function) {
  return function();
}
#endif

}  // namespace detail

/// Calls `function` as compiled for vectorUnit(). It is built once for each, so it should be little more than a loop.
template <class Function>
auto vectorized(Function function) {
#ifdef __x86_64__
  const VectorUnit unit = vectorUnit();
  if (unit == VectorUnit::kAvx512) return detail::withAvx512(function);
  if (unit == VectorUnit::kAvx2) return detail::withAvx2(function);
#endif
  return function();
}

}  // namespace gpuconform
