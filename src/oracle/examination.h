#pragma once

#include "src/oracle/pass_rule.h"

namespace gpuconform {

/// Examines the suspects, the likeliest first, and gives the judgement the gravest status of any. Once it cannot pass
/// and enough time is spent, the remaining ones count as bad without examination. An element has up to `sumLength`
/// terms. Returns the largest allowance of those that pass.
double examineSuspects(const PassRule& rule, Suspects suspects, Index sumLength, Judgement& judgement);

}  // namespace gpuconform
