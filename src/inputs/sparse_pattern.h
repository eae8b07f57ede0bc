#pragma once

#include <cstdint>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/operand.h"

namespace gpuconform {

/// The pattern of a CSR operand in logical shape, with sorted columns.
CsrPattern generatePattern(const Operand& operand, std::uint64_t key);

/// About how many entries that pattern has.
double expectedEntries(const Operand& operand);

/// The same matrix with the columns of each row rearranged.
Array reorderColumns(const Array& matrix, Columns order, std::uint64_t key);

}  // namespace gpuconform
