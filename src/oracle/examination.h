#pragma once

#include "src/oracle/pass_rule.h"

namespace gpuconform {

/// What the caller wants to know of an output that fails.
enum class Interest : std::uint8_t { kWhether, kWhere };

/// Examines the suspects, the likeliest first, and gives the judgement the gravest status of any. Once it cannot pass
/// and enough time is spent, the remaining ones count as bad without examination. An element has up to `sumLength`
/// terms. Returns the largest allowance of those that pass.
double examineSuspects(const PassRule& rule, Suspects suspects, Index sumLength, Interest interest,
                       Judgement& judgement);

/// The block size for a parallel loop that spells out `count` sums of up to `length` terms. The longest sums get four
/// blocks only, which bounds the memory.
Index sumsAtOnce(Index length, Index count);

}  // namespace gpuconform
