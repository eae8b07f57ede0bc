#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/report/caveats.h"
#include "src/report/run_header.h"
#include "src/verdict/verdict.h"

// results.jsonl, as docs/records.md describes it.

namespace gpuconform {

inline constexpr int kRecordsVersion = 1;
inline constexpr const char* kRecordsFile = "results.jsonl";
inline constexpr const char* kPageFile = "report.html";
inline constexpr const char* kFoundCasesFile = "found.cases";
inline constexpr const char* kFoundFaultsFile = "found-faults.yaml";

/// A verdict as one line of JSON, without the line's end.
std::string toJson(const Verdict& verdict);

/// Writes the records of a run as it goes, so that they outlast a kill.
class RecordWriter {
 public:
  /// What the header of merged records says besides, since an unfinished run has no closing line to say it.
  struct Merge {
    std::int64_t verdicts = 0;
    std::vector<std::string> warnings;
  };

  /// Moves the files of an earlier run aside. Throws an InputError if the folder cannot be written, or
  /// another run is writing there.
  RecordWriter(const std::filesystem::path& folder, const RunHeader& header, const std::optional<Merge>& merge = {});

  /// Where those records went; empty if there were none.
  [[nodiscard]] const std::string& movedAside() const { return movedAside_; }

  void add(const Verdict& verdict);

  /// Marks the run as complete.
  void close(int exitStatus, const Caveats& caveats = {});

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void moveEarlierRunAside();
  void writeLine(const std::string& line);
  [[noreturn]] void refuse(const std::string& cause) const;

  const char* flag_;  ///< that named the folder
  std::filesystem::path path_;
  std::string movedAside_;
  File folderLock_{nullptr, std::fclose};
  File file_{nullptr, std::fclose};
  std::int64_t verdicts_ = 0;
};

}  // namespace gpuconform
