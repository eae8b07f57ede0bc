#pragma once

#include <filesystem>

#include "src/report/recorded_run.h"

namespace gpuconform {

/// Writes the HTML page of a run, as one file that needs no other. Throws an InputError if it cannot, and then leaves
/// an earlier page as it was.
void writePage(const std::filesystem::path& file, const RecordedRun& run);

}  // namespace gpuconform
