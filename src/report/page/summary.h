#pragma once

#include <string>

#include "src/report/recorded_run.h"

namespace gpuconform {

/// A run in Markdown, short enough for a comment on a pull request however large the run is.
std::string markdownSummaryOf(const RecordedRun& run);

}  // namespace gpuconform
