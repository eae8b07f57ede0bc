#pragma once

#include "src/oracle/elementwise/division_reference.h"

namespace gpuconform {

std::unique_ptr<PassRule> makeDivisionRule(const DivisionReference& reference, const Standard& standard,
                                           const Array& actual);

}  // namespace gpuconform
