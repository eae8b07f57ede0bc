#pragma once

#include "src/oracle/rows/row_reference.h"

namespace gpuconform::rows {

/// An element passes if it is the rounding of some number within so many units of its value.
std::unique_ptr<PassRule> makeRowRule(const RowReference& reference, const Standard& standard, const Array& actual);

}  // namespace gpuconform::rows
