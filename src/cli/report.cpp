#include <fmt/format.h>

#include <filesystem>

#include "gpuconform/ops/op.h"
#include "src/cli/commands.h"
#include "src/report/page/page.h"
#include "src/report/page/summary.h"
#include "src/report/records.h"

namespace gpuconform {
namespace {

namespace fs = std::filesystem;

// The page of results.2.jsonl is report.2.html, and that of nightly.jsonl is nightly.html.
fs::path pageBeside(const fs::path& records) {
  if (fs::is_directory(records)) return records / kPageFile;
  std::string name = records.extension() == ".jsonl" ? records.stem() : records.filename();
  const std::string usual = fs::path(kRecordsFile).stem();
  if (name == usual || name.starts_with(usual + ".")) name.replace(0, usual.size(), fs::path(kPageFile).stem());
  return records.parent_path() / (name + ".html");
}

bool alreadyHolds(const fs::path& folder, const std::vector<std::string>& runs) {
  const fs::path run = runs.front();
  std::error_code isAbsent;
  return runs.size() == 1 &&
         fs::equivalent(folder / kRecordsFile, fs::is_directory(run) ? run / kRecordsFile : run, isAbsent);
}

}  // namespace

void writePageOfRun(const std::string& folder) {
  writePage(pageBeside(folder), readRun({fs::path(folder) / kRecordsFile}));
}

int reportCommand(const ReportOptions& options) {
  const bool hasOut = !options.outFolder.empty();
  expect(options.runs.size() == 1 || hasOut || options.markdown,
         "several shards need a place for their page and merged records; add --out DIR, or --markdown to only print");
  const RecordedRun run = readRun(options.runs);
  printNotes(run.warnings);
  if (hasOut && !alreadyHolds(options.outFolder, options.runs)) {
    const std::string movedAside = writeRun(options.outFolder, run);
    if (!movedAside.empty()) printNotes({"the records of an earlier run are now in " + movedAside});
  }
  if (hasOut || !options.markdown) {
    const fs::path page = pageBeside(hasOut ? options.outFolder : options.runs.front());
    writePage(page, run);
    printNotes({"the report is " + page.string()});
  }
  if (options.markdown) fmt::print("{}", markdownSummaryOf(run));
  return kAllPassed;
}

}  // namespace gpuconform
