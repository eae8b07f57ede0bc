#pragma once

#include "src/doctor/facts.h"

// NVML may be missing, or answer only in part, as on a Jetson or for a MIG instance. None of that is an error.

namespace gpuconform::doctor {

std::optional<std::string> driverRelease();
std::optional<int> countInstalledGpus();

/// By PCI address, because NVML numbers the devices in another order than CUDA.
Sensors readSensors(const std::string& pciAddress);

}  // namespace gpuconform::doctor
