#pragma once

#include <string>

#include "src/engine/hunt/findings.h"

namespace gpuconform {

/// An item for the list of a known-faults file, which covers the attempts that have all `marks`.
/// Without any, it covers the smallest failure alone. Empty for a failure that no entry can excuse.
std::string faultEntryOf(const Finding& finding, std::vector<Mark> marks);

}  // namespace gpuconform
