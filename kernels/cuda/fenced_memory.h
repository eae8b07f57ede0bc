#pragma once

#include <map>

#include "gpuconform/worker/device.h"

namespace gpuconform {

/// Device memory with unmapped addresses on both sides. A read just past a cudaMalloc buffer goes unnoticed;
/// here it faults.
Device::Block allocateFencedOnGpu(std::size_t bytes);

/// The same for work on one stream. Mapping holds up the whole device, so small blocks are used again.
class FencedMemory {
 public:
  /// The block must not outlive this object.
  Device::Block allocate(std::size_t bytes);

 private:
  std::multimap<std::size_t, Device::Block> freed_;  // by the bytes that were asked for
};

}  // namespace gpuconform
