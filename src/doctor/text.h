#pragma once

#include "src/doctor/findings.h"

namespace gpuconform::doctor {

/// The facts, then the findings, and the outcome in the last line.
std::string reportAsText(const Examination& machine, const Assessment& assessment);

std::string textOf(const Version& version);
std::string textOf(const Flip& flip);
std::string textOf(const std::vector<Throttle>& throttles);

}  // namespace gpuconform::doctor
