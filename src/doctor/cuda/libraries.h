#pragma once

#include "src/doctor/facts.h"

namespace gpuconform::doctor {

/// Loads each library that the CUDA worker needs. That takes no driver.
ToolkitFacts describeToolkit();

/// "libcublas.so.13".
std::string fileOfLibrary(const std::string& name, int major);

}  // namespace gpuconform::doctor
