#include "kernels/cuda/pinned_region.h"

#include <algorithm>
#include <functional>

#include "src/worker/shared_memory.h"

namespace gpuconform {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{16} << 20;

}  // namespace

PinnedRegion::PinnedRegion(std::span<std::byte> memory, cudaStream_t stream)
    : memory_(memory), stream_(stream), chunks_((memory.size() + kChunkBytes - 1) / kChunkBytes) {}

bool PinnedRegion::contains(const std::byte* place) const {
  return !std::less()(place, memory_.data()) && std::less()(place, memory_.data() + memory_.size());
}

void PinnedRegion::copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (!contains(to) && !contains(from)) return check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  const std::size_t start = (contains(to) ? to : from) - memory_.data();
  pin(start / kChunkBytes, (start + bytes + kChunkBytes - 1) / kChunkBytes);
  // CUDA refuses a copy that spans two registrations.
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t piece = std::min(bytes - done, kChunkBytes - (start + done) % kChunkBytes);
    check(cudaMemcpyAsync(to + done, from + done, piece, cudaMemcpyDefault, stream_));
    done += piece;
  }
}

void PinnedRegion::pin(std::size_t firstChunk, std::size_t endChunk) {
  while (firstChunk < endChunk && chunks_[firstChunk]) ++firstChunk;
  const auto between = [&](std::size_t first, std::size_t end) {
    return memory_.first(std::min(end * kChunkBytes, memory_.size())).subspan(first * kChunkBytes);
  };
  if (firstChunk < endChunk) populate(between(firstChunk, endChunk));  // CUDA would, on one core
  for (std::size_t chunk = firstChunk; chunk < endChunk; ++chunk) {
    if (chunks_[chunk]) continue;
    const std::span<std::byte> part = between(chunk, chunk + 1);
    // Where the system refuses, copies are only slower.
    const bool isPinned = cudaHostRegister(part.data(), part.size(), cudaHostRegisterDefault) == cudaSuccess;
    if (!isPinned) cudaGetLastError();
    chunks_[chunk] = {part.data(), [isPinned](void* start) {
                        if (isPinned) cudaHostUnregister(start);
                      }};
  }
}

}  // namespace gpuconform
