#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/report/caveats.h"
#include "src/report/run_header.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// A run, as its records tell it.
struct RecordedRun {
  RunHeader header;
  std::vector<Verdict> verdicts;
  std::optional<int> exitStatus;  ///< empty if the run, or any of its shards, was cut short or is missing

  /// What a reader must know before trusting it, such as a missing shard. Each is a sentence.
  std::vector<std::string> warnings;

  Caveats caveats = {};
};

/// Reads the records of one run, or of its shards, from files, the folders that hold them, or a folder of such folders.
/// The header is that of the whole run: shard 0 of 1.
/// Throws an InputError for a file that holds no records or newer ones, for runs that do not belong together, and
/// for a merge that is older than the shards beside it.
RecordedRun readRun(const std::vector<std::string>& paths);

/// Writes records from which readRun() gives `run` again. Earlier records in `folder` and their page are moved aside;
/// returns where those records went, or nothing. Throws an InputError if the folder cannot be written.
std::string writeRun(const std::string& folder, const RecordedRun& run);

}  // namespace gpuconform
