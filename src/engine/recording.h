#pragma once

#include "src/engine/shared_case.h"

namespace gpuconform {

/// Copies a reply without an output into a verdict.
void recordReply(const Reply& reply, const SharedCase& sharedCase, Verdict& verdict);

/// Copies a judgement into a verdict; for a failure, with the lines that show it.
void recordJudgement(const Reference& reference, const Judgement& judgement, Verdict& verdict);

}  // namespace gpuconform
