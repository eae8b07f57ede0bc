#pragma once

#include "gpuconform/worker/device.h"

namespace gpuconform {

/// None in a build that does not compile CUDA.
Stresses stressesOnGpu();
void runUnderStressOnGpu(Device& device, const StressedCall& call);

}  // namespace gpuconform
