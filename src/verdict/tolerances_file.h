#pragma once

#include "gpuconform/ops/names.h"
#include "src/verdict/tolerances.h"

namespace gpuconform {

/// In the order in which they apply: those of the ops, and then the overrides. Throws an InputError that names the
/// line.
std::vector<Tolerances::Setting> readTolerances(const std::string& text, const std::string& fileName);

/// Those that an op has in a type, apart from the keys of the classes.
Names thresholdKeys(std::string_view op, Precision type);

}  // namespace gpuconform
