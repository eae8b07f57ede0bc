#pragma once

#include "src/doctor/facts.h"

namespace gpuconform::doctor {

/// Times a copy and, if cuBLAS is installed, a GEMM in each precision on the current device.
Speed measureSpeed(const std::string& pciAddress);

}  // namespace gpuconform::doctor
