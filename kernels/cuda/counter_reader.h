#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpuconform/worker/probe.h"

namespace gpuconform {

/// Reads hardware counters of the current device, through CUPTI's range profiler. Over several launches, counts add
/// up, and ratios and rates are averaged by the launches' durations. Throws ProbeUnavailable.
std::unique_ptr<Probe> makeCounterReader(const std::vector<std::string>& names);

}  // namespace gpuconform
