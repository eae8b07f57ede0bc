#pragma once

#include "gpuconform/worker/device.h"

namespace gpuconform {

/// Device memory with unmapped addresses on both sides. A read just past a cudaMalloc buffer goes unnoticed;
/// here it faults.
Device::Block allocateFencedOnGpu(std::size_t bytes);

}  // namespace gpuconform
