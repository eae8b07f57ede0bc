#include "kernels/cuda/stress.h"

namespace gpuconform {

Stresses stressesOnGpu() { return {}; }
void runUnderStressOnGpu(Device& /*device*/, const StressedCall& call) { call.run(nullptr); }

}  // namespace gpuconform
