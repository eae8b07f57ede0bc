#pragma once

#include <string>

namespace gpuconform {

/// The CPU's model, and the instructions that the reference uses on it: "AMD EPYC 7763 64-Core Processor (avx2)".
std::string describeCpu();

}  // namespace gpuconform
