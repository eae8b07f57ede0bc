#include "src/support/vector_unit.h"

#include <algorithm>
#include <cstdlib>

namespace gpuconform {
namespace {

int bitsOf(VectorUnit unit) {
  if (unit == VectorUnit::kAvx512) return 512;
  return unit == VectorUnit::kAvx2 ? 256 : 128;
}

VectorUnit widestOfCpu() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return VectorUnit::kBaseline;
  const bool hasAvx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  return hasAvx512 ? VectorUnit::kAvx512 : VectorUnit::kAvx2;
#else
  return VectorUnit::kBaseline;
#endif
}

VectorUnit widestAllowed() {
  const char* name = std::getenv("GPUCONFORM_VECTOR_UNIT");
  return name == nullptr ? VectorUnit::kAvx512 : parseName<VectorUnit>(name, "GPUCONFORM_VECTOR_UNIT");
}

}  // namespace

VectorUnit vectorUnit() {
  static const VectorUnit unit = std::ranges::min(widestOfCpu(), widestAllowed(), {}, bitsOf);
  return unit;
}

}  // namespace gpuconform
