#pragma once

#include "src/oracle/sum/sum_reference.h"

namespace gpuconform {

/// For FFT and Winograd.
std::unique_ptr<PassRule> makeTransformRule(const SumReference& reference, const Standard& standard,
                                            const Array& actual);
std::optional<std::string> whyNotForTransforms(const Case& anyCase, const Standard& standard);

}  // namespace gpuconform
