#pragma once

#include <optional>

#include "src/engine/candidate.h"
#include "src/engine/shared_case.h"

namespace gpuconform {

/// Runs a case, runs it again where that is worth it, and under load many times, and judges the outputs.
/// Returns the run that the verdict speaks of, if that has an output.
std::optional<Trial> runRepeatedly(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict);

}  // namespace gpuconform
