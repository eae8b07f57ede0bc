#pragma once

#include <memory>

#include "gpuconform/worker/probe.h"

namespace gpuconform {

/// Records the kernels that this process launches, through CUPTI's activity API. There can be one at a time.
/// Throws ProbeUnavailable.
std::unique_ptr<Probe> makeKernelTracer();

}  // namespace gpuconform
