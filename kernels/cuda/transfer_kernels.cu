#include <algorithm>
#include <cstring>

#include "kernels/cuda/transfer_kernels.h"
#include "kernels/thrust/loading.h"
#include "src/support/hash.h"

namespace gpuconform {
namespace {

constexpr std::size_t kCopiesAtOnce = 24;
constexpr unsigned kThreadsPerSum = 512;

// NOLINTBEGIN(*-avoid-c-arrays): device code cannot call the members of std::array
struct Copies {
  Device::Copy list[kCopiesAtOnce];
};

__device__ std::size_t distanceToMultiple(const void* place, std::size_t unit) {
  return (unit - reinterpret_cast<std::uintptr_t>(place) % unit) % unit;
}

// Each row of the grid makes one copy.
__global__ void copyEach(Copies copies) {
  const Device::Copy copy = copies.list[blockIdx.y];
  const std::size_t head = distanceToMultiple(copy.to, sizeof(uint4));
  const bool hasVectors = head == distanceToMultiple(copy.from, sizeof(uint4)) && head < copy.bytes;
  const std::size_t vectors = hasVectors ? (copy.bytes - head) / sizeof(uint4) : 0;
  const std::size_t first = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t step = gridDim.x * blockDim.x;
  for (std::size_t i = first; i < vectors; i += step)
    reinterpret_cast<uint4*>(copy.to + head)[i] = reinterpret_cast<const uint4*>(copy.from + head)[i];
  for (std::size_t i = first; i < copy.bytes - vectors * sizeof(uint4); i += step) {
    const std::size_t place = i < head ? i : i + vectors * sizeof(uint4);
    copy.to[place] = copy.from[place];
  }
}

// Each block gives one sum. An operand that ends at a fence may start anywhere.
__global__ void addUpHashes(const std::byte* bytes, std::size_t words, std::uint64_t* sums) {
  __shared__ std::uint64_t partial[kThreadsPerSum];
  const bool isAligned = distanceToMultiple(bytes, sizeof(std::uint64_t)) == 0;
  std::uint64_t sum = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += gridDim.x * blockDim.x) {
    std::uint64_t word = 0;
    if (isAligned) {
      word = reinterpret_cast<const std::uint64_t*>(bytes)[i];
    } else {
      memcpy(&word, bytes + i * sizeof(word), sizeof(word));
    }
    sum += hashOf(word, i);
  }
  partial[threadIdx.x] = sum;
  for (unsigned half = kThreadsPerSum / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
// NOLINTEND(*-avoid-c-arrays)

}  // namespace

bool canLaunchTransfers() { return !thrust_kernels::whyKernelsCannotLoad(); }

void launchCopies(std::span<const Device::Copy> copies, cudaStream_t stream) {
  while (!copies.empty()) {
    const std::size_t count = std::min(copies.size(), kCopiesAtOnce);
    Copies some;
    std::ranges::copy(copies.first(count), some.list);
    copyEach<<<dim3(8, count), 256, 0, stream>>>(some);
    copies = copies.subspan(count);
  }
}

void launchHashes(std::span<const std::byte> onDevice, std::span<std::uint64_t> sums, cudaStream_t stream) {
  addUpHashes<<<sums.size(), kThreadsPerSum, 0, stream>>>(onDevice.data(), onDevice.size() / sizeof(std::uint64_t),
                                                          sums.data());
}

}  // namespace gpuconform
