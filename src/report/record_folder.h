#pragma once

#include <filesystem>
#include <vector>

#include "src/report/record_reader.h"

namespace gpuconform {

/// Reads a file of records, or those of a folder, or else those of the folders in it.
/// Throws an InputError if a folder's own records would hide newer shards in it.
std::vector<RunPart> partsAt(const std::filesystem::path& path);

}  // namespace gpuconform
