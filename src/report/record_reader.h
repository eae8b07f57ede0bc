#pragma once

#include <string>
#include <vector>

#include "src/report/recorded_run.h"

namespace gpuconform {

/// The records from one header up to the next: a run, or a shard of one.
struct RunPart {
  std::string place;  ///< the file, with the header's line unless it is the file's first
  RecordedRun run;
  bool isMerged = false;  ///< written by gpuconform report
};

/// Reads a file of records. It has several parts if files were joined, and never none.
/// Throws an InputError that names the line for damage other than a lost tail, and for a newer format.
std::vector<RunPart> readRecords(const std::string& path);

}  // namespace gpuconform
