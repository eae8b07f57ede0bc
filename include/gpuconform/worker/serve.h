#pragma once

#include <memory>

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// Runs the subjects on request until gpuconform hangs up. A worker's main returns what this returns.
int serve(const Subjects& subjects, const std::unique_ptr<Device>& device = hostDevice());

}  // namespace gpuconform
