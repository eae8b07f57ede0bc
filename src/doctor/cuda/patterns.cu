#include "src/doctor/cuda/patterns.h"

namespace gpuconform::doctor {
namespace {

template <class Visit>
__device__ void eachWord(const PatternJob& job, Visit visit) {
  auto* words = reinterpret_cast<std::uint64_t*>(job.address);
  for (std::uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < job.words; i += gridDim.x * blockDim.x) {
    visit(words + i, job.pattern.word(i));
  }
}

}  // namespace

extern "C" __global__ void fill(const PatternJob job) {
  eachWord(job, [](std::uint64_t* word, std::uint64_t value) { *word = value; });
}

extern "C" __global__ void compare(const PatternJob job) {
  auto* counts = reinterpret_cast<MismatchCounts*>(job.logAddress);
  auto* log = reinterpret_cast<Mismatch*>(counts + 1);
  eachWord(job, [&](const std::uint64_t* word, std::uint64_t expected) {
    const std::uint64_t actual = *word;
    if (actual == expected) return;
    atomicAdd(&counts->bits, __popcll(actual ^ expected));
    const auto slot = atomicAdd(&counts->words, 1);
    if (slot < job.logCapacity) log[slot] = {reinterpret_cast<std::uint64_t>(word), expected, actual};
  });
}

}  // namespace gpuconform::doctor
