#pragma once

#include "src/cli/commands.h"
#include "src/engine/crew.h"
#include "src/report/run_header.h"

namespace gpuconform {

/// Decides how many of so many cases a crew works on at once: by --jobs, or else by the machine.
void setLanes(Crew& crew, Index cases, const RunOptions& options, const RunHeader& header);

}  // namespace gpuconform
