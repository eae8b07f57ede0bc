#pragma once

#include <string>

#include "src/cli/commands.h"
#include "src/report/tally.h"

namespace gpuconform {

/// The files that have loosened the rule.
Caveats caveatsOf(const Tally& tally, const JudgeOptions& options, const Engine& engine);

/// Prints the last line of a run or a hunt.
ExitStatus conclude(const Tally& tally, const Caveats& caveats, bool requiresGpu, const std::string& whyNoGpu);

}  // namespace gpuconform
