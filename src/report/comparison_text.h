#pragma once

#include <cstdint>
#include <string>

#include "src/report/comparison.h"

namespace gpuconform {

enum class Markup : std::uint8_t { kPlain, kMarkdown };

/// The verdict in one line, the warnings, the set-up, then each subject. Its length follows the number of subjects, not
/// of verdicts.
std::string describe(const Comparison& comparison, Markup markup);

}  // namespace gpuconform
