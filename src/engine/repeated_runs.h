#pragma once

#include <optional>

#include "src/engine/series.h"

namespace gpuconform {

/// Runs a case, runs it again where that is worth it, and under load many times, and judges the outputs.
/// Returns the run that the verdict speaks of, if that has an output.
std::optional<Trial> runRepeatedly(const Candidate& candidate, SharedCase& sharedCase, Series& series,
                                   Verdict& verdict);

}  // namespace gpuconform
