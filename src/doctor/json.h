#pragma once

#include "src/doctor/findings.h"

namespace gpuconform::doctor {

/// docs/doctor.md lists the keys.
std::string reportAsJson(const Examination& machine, const Assessment& assessment);

/// A resource specification for CTest, in which each device is one of the `gpus`, with one slot.
std::string ctestResourcesOf(const Examination& machine);

}  // namespace gpuconform::doctor
