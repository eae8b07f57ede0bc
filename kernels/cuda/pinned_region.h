#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gpuconform/kernels/cuda/status.h"

namespace gpuconform {

/// Host memory that is pinned chunk by chunk as copies reach it, since most of it is never touched.
class PinnedRegion {
 public:
  explicit PinnedRegion(std::span<std::byte> memory = {}, cudaStream_t stream = nullptr);

  /// An asynchronous copy. Either end may lie in the region.
  void copy(std::byte* to, const std::byte* from, std::size_t bytes);

 private:
  [[nodiscard]] bool contains(const std::byte* place) const;
  void pin(std::size_t firstChunk, std::size_t endChunk);

  std::span<std::byte> memory_;
  cudaStream_t stream_;
  std::vector<Owned<void*>> chunks_;
};

}  // namespace gpuconform
