#pragma once

#include <optional>
#include <string>

#include "src/oracle/reference.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// Something wrong with an output, whatever its values.
struct StructureFault {
  std::string reason;
  std::optional<Cause> cause = {};
  bool leavesValuesReadable = true;
};

/// Sets `values` to the output in the layout or pattern of the expected result. On the way it checks that gaps and an
/// unfilled triangle are untouched, that a symmetric result is symmetric, and that a sparse one is valid CSR.
std::optional<StructureFault> arrangeAsExpected(const Reference& reference, const Array& output, Array& values);

/// How many places of the storage hold poison.
Index poisonIn(const Array& array);

}  // namespace gpuconform
