#pragma once

#include "reference/ops.h"

namespace gpuconform {

class SumReference;

/// (sum |t|^power)^(1 / power) of every element in double, from a product in float. For power 0, the number of
/// non-zero terms, in float.
Array estimateSums(const SumReference& reference, int power);

/// Whether every element has all the products that the case allows, none of them zero or non-finite, and either every
/// element has an addend or none has.
bool hasEveryTerm(const SumReference& reference);

}  // namespace gpuconform
