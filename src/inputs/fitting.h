#pragma once

#include <optional>
#include <string>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/traits.h"

namespace gpuconform {

/// `traits` with the values of its needs spelled as a case does, and with the features that they name.
/// Throws an InputError for a need that cannot apply to the op.
Traits withCheckedNeeds(Traits traits, std::string_view op, Precision precision);

/// The first need that the case does not meet, as the reason for a verdict.
std::optional<std::string> whyNotMet(const Needs& needs, Case anyCase);

/// The nearest case that meets them: sizes are rounded up where they can be. Nothing if that case makes no sense, or
/// would take far longer than this one.
std::optional<Case> fitted(const Case& anyCase, const Needs& needs);

}  // namespace gpuconform
