#pragma once

#include <string_view>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// The one of `names`, which must not be empty, that the fewest edits turn `word` into.
std::string_view nearestName(const Names& names, std::string_view word);

}  // namespace gpuconform
