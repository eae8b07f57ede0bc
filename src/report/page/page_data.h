#pragma once

#include <string>

#include "src/report/recorded_run.h"

namespace gpuconform {

/// A run as the JSON that web/data.js unpacks. It has every verdict, since the page counts and draws whatever its
/// filter selects; to stay small it has them as columns, and each text once.
std::string pageDataOf(const RecordedRun& run);

}  // namespace gpuconform
