#pragma once

#include "gpuconform/kernels/cuda/status.h"
#include "gpuconform/worker/device.h"

// A launch that fails shows at the next wait, as that of a subject does.

namespace gpuconform {

/// False in a build that does not compile CUDA, or not for this GPU. The others must not be called then.
bool canLaunchTransfers();

/// Device::copyAll() and Device::addUpHashes(). The host's memory must be pinned.
void launchCopies(std::span<const Device::Copy> copies, cudaStream_t stream);
void launchHashes(std::span<const std::byte> onDevice, std::span<std::uint64_t> sums, cudaStream_t stream);

}  // namespace gpuconform
