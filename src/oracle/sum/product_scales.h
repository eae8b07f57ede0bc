#pragma once

#include <cstdint>

#include "gpuconform/ops/array.h"

namespace gpuconform {

class SumReference;

// What magnitudesOf() says of one element, for all of them at once: the op's own product, in float, of weights that
// stand in for the factors. So a new op gets these from its `multiply`.
//
// They are a little off, and too small where terms underflow in float. They are zero outside a triangle and on the
// diagonal of a self product, which need the definition.

enum class Norm : std::uint8_t { kAbsolute, kEuclidean };

/// L or Q, in double.
Array estimateScales(const SumReference& reference, Norm norm);

/// The number of non-zero terms, in float.
Array countTerms(const SumReference& reference);

/// Whether every element has all the products that the case allows, none of them zero or non-finite, and either every
/// element has an addend or none has.
bool hasEveryTerm(const SumReference& reference);

}  // namespace gpuconform
