#include <fmt/format.h>

#include "src/cli/commands.h"
#include "src/report/comparison_text.h"

namespace gpuconform {

int diffCommand(const DiffOptions& options) {
  const RecordedRun before = readRun({options.oldRun});
  const RecordedRun after = readRun({options.newRun});
  const Comparison comparison = compareRuns(before, after);
  fmt::print("{}", describe(comparison, options.markdown ? Markup::kMarkdown : Markup::kPlain));
  if (!comparison.hasCommonGround) return kNothingChecked;
  return comparison.hasRegression() ? kSomethingFailed : kAllPassed;
}

}  // namespace gpuconform
