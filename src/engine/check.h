#pragma once

#include <cstdint>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"
#include "src/verdict/tolerances.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// Judges a result that was computed elsewhere from `operands`, and diagnoses it as far as can be without a rerun.
/// `actual` has the output's shape, in any layout. Throws an InputError if it does not.
Verdict checkResult(const Case& anyCase, std::vector<Array> operands, const Array& actual, const Tolerances& tolerances,
                    Traits traits);

}  // namespace gpuconform
