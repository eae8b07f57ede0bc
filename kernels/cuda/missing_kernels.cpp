// For a build that does not compile CUDA.

#include "kernels/cuda/stress.h"
#include "kernels/cuda/transfer_kernels.h"

namespace gpuconform {

Stresses stressesOnGpu() { return {}; }
void runUnderStressOnGpu(Device& /*device*/, const StressedCall& call) { call.run(nullptr); }

bool canLaunchTransfers() { return false; }
void launchCopies(std::span<const Device::Copy> /*copies*/, cudaStream_t /*stream*/) {}
void launchHashes(std::span<const std::byte> /*onDevice*/, std::span<std::uint64_t> /*sums*/, cudaStream_t /*stream*/) {
}

}  // namespace gpuconform
