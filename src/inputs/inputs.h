#pragma once

#include <cstdint>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"

namespace gpuconform {

/// The storage of every operand of a checked case, as a subject finds it: gaps hold poison, and so does an output
/// that must not be read. A CSR output is left empty.
std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed);

/// For an operand without values: poison, or nothing if it is CSR.
Array unsetStorageOf(const Operand& operand);

/// Poisons what lies outside a triangle; for a full matrix, mirrors the upper triangle.
void applyFill(const Array& matrix, Fill fill);

}  // namespace gpuconform
