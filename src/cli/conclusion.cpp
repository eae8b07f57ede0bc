#include "src/cli/conclusion.h"

#include <fmt/format.h>

#include "src/report/console.h"
#include "src/report/markdown.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

bool isLoosenedBy(const Tolerances& tolerances, const Tally& tally) {
  for (const auto& [op, bySubject] : tally.cells()) {
    for (const auto& [subject, byPrecision] : bySubject) {
      for (const auto& [precision, counts] : byPrecision) {
        if (counts.where(wasChecked) > 0 && isAnyLoosened(tolerances.lookup(op, precision, subject))) return true;
      }
    }
  }
  return false;
}

}  // namespace

Caveats caveatsOf(const Tally& tally, const JudgeOptions& options, const Engine& engine) {
  Caveats caveats;
  caveats.looseningFiles = engine.ledger().excusingFiles();
  if (isLoosenedBy(engine.tolerances(), tally)) caveats.looseningFiles.insert(options.tolerancesFile);
  return caveats;
}

ExitStatus conclude(const Tally& tally, const Caveats& caveats, bool requiresGpu, const std::string& whyNoGpu) {
  const std::vector<std::string> gaps = gapsOf(tally, caveats);
  if (!gaps.empty()) fmt::print("\nToo little was checked for the run to pass:\n");
  for (const std::string& gap : gaps) fmt::print("  {}\n", printable(gap));
  if (tally.total().where(wasChecked) == 0) {
    const bool selectedAny = !tally.cells().empty();
    fmt::print("\nNOTHING CHECKED: {}{}. No GPU was tested.\n",
               selectedAny ? "every selected test was skipped or unsupported"
                           : "no test matches the filter, the subjects and the cases",
               describeUnchecked(tally, caveats));
    return kNothingChecked;
  }
  const bool hasFailed = tally.total().where(failsTheRun) > 0;
  const bool lacksGpu = requiresGpu && tally.checkedOnGpu() == 0;
  const char* withoutFailure = gaps.empty() ? "PASSED" : "INCOMPLETE";
  fmt::print("\n{}: {}{}.\n", hasFailed || lacksGpu ? "FAILED" : withoutFailure, describeTotals(tally, caveats),
             tally.checkedOnGpu() == 0 ? ": " + onOneLine(whyNoGpu) : "");
  if (hasFailed) return kSomethingFailed;
  return lacksGpu || !gaps.empty() ? kNothingChecked : kAllPassed;
}

}  // namespace gpuconform
