#pragma once

#include "gpuconform/verdict/judge.h"

namespace gpuconform {

/// Where terms do not cancel at random, the rigorous bound is too wide to see lost bits. So on a sample, the subject's
/// error against the exact values is held to a multiple of that of the worst plain loop.
void applyPlainSumRule(const Reference& reference, const Standard& standard, Judgement& judgement);

}  // namespace gpuconform
