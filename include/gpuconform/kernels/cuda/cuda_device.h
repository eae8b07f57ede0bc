#pragma once

#include <memory>

#include "gpuconform/worker/device.h"

namespace gpuconform {

/// An NVIDIA GPU. Subjects may launch on any stream; the runtime waits for the whole device.
std::unique_ptr<Device> cudaDevice();

}  // namespace gpuconform
