#pragma once

#include <cstdint>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"

namespace gpuconform {

/// The key of the generator for the values of a case.
std::uint64_t valueKeyOf(const Op& op, std::uint64_t seed);

/// What the operand's source holds; without one, unsetStorageOf() it.
Array givenStorageOf(const Operand& operand);

/// For an operand without values: poison, or nothing if it is CSR.
Array unsetStorageOf(const Operand& operand);

/// Poisons what lies outside a triangle; for a full matrix, mirrors the upper triangle.
void applyFill(const Array& matrix, Fill fill);

}  // namespace gpuconform
