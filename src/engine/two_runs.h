#pragma once

#include <optional>

#include "src/engine/candidate.h"
#include "src/engine/shared_case.h"

namespace gpuconform {

/// Runs a case, runs it again where that is worth it, and under load many times, and judges the outputs.
/// Returns the run that the verdict speaks of, if that has an output.
std::optional<Trial> runTwice(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict);

/// Copies a reply without an output into a verdict.
void recordReply(const Reply& reply, const SharedCase& sharedCase, Verdict& verdict);

/// Copies a judgement into a verdict; for a failure, with the lines that show it.
void recordJudgement(const Reference& reference, const Judgement& judgement, Verdict& verdict);

}  // namespace gpuconform
