#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"
#include "src/verdict/tolerances.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

class Reference;
struct Judgement;

/// Judges a result that was computed elsewhere from `operands`, and diagnoses it as far as can be without a rerun.
/// `actual` has the output's shape, in any layout. Throws an InputError if it does not.
/// `inspect` may take figures of its own from the result, if that is judged.
Verdict checkResult(const Case& anyCase, std::vector<Array> operands, const Array& actual, const Tolerances& tolerances,
                    const Traits& traits, const std::function<void(const Reference&, const Judgement&)>& inspect = {});

/// A result without elements has not passed.
void skipIfEmpty(const Case& anyCase, Verdict& verdict);

}  // namespace gpuconform
