#pragma once

#include "src/oracle/sum/sum_reference.h"

namespace gpuconform {

/// For code that adds up the products, in any order.
std::unique_ptr<PassRule> makeSumRule(const SumReference& reference, const Standard& standard, const Array& actual);

/// Makes the reference compute what that rule needs for a correct result in the ieee class.
void prepareSumRule(const SumReference& reference);

}  // namespace gpuconform
