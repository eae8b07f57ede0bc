#pragma once

#include <optional>
#include <string>

#include "src/oracle/judge.h"

namespace gpuconform {

/// Nobody promises to add up the entries that share a column. For a case with pattern=duplicates, says how `output`
/// treats them, if it meets the standard once only the first or only the last of each counts.
std::optional<std::string> otherWayWithDuplicates(const Reference& reference, const Array& output,
                                                  const Standard& standard);

}  // namespace gpuconform
