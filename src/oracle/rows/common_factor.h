#pragma once

#include <optional>

#include "src/oracle/rows/estimate.h"

namespace gpuconform::rows {

/// For a row whose bounds of `units` units allow for a relative error, `inCommon`, that is the same in every element.
/// Returns the first column that needs another such error than those before it.
std::optional<Index> firstMisfit(const Format& format, std::span<const Estimate> estimates,
                                 std::span<const double> actual, double inCommon, double units);

}  // namespace gpuconform::rows
