#include "src/report/records.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "fuzzer.h"
#include "gpuconform/ops/input_error.h"
#include "src/report/comparison_text.h"
#include "src/report/page/page.h"
#include "src/report/page/summary.h"

namespace gpuconform {
namespace {

namespace fs = std::filesystem;

class EmptyFolder {
 public:
  EmptyFolder() { fs::create_directories(path_); }
  EmptyFolder(const EmptyFolder&) = delete;
  EmptyFolder& operator=(const EmptyFolder&) = delete;
  ~EmptyFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const char* name) const { return path_ / name; }

 private:
  fs::path path_ = fs::temp_directory_path() / ("gpuconform-fuzz-" + std::to_string(getpid()));
};

}  // namespace

void fuzz(const std::string& input) {
  const EmptyFolder folder;
  std::ofstream(folder / kRecordsFile, std::ios::binary) << input;
  const RecordedRun run = readRun({folder / kRecordsFile});
  try {
    writePage(folder / kPageFile, run);
    require(!markdownSummaryOf(run).empty(), "a run has a summary");
    writeRun(folder / "copy", run);
    const RecordedRun copy = readRun({folder / "copy"});
    require(copy.verdicts.size() == run.verdicts.size() && copy.exitStatus == run.exitStatus,
            "what is written reads back");
    require(!describe(compareRuns(run, copy), Markup::kMarkdown).empty(), "a comparison has a conclusion");
  } catch (const InputError& error) {
    throw std::logic_error(std::string("records that were read are refused later: ") + error.what());
  }
}

}  // namespace gpuconform
