#pragma once

#include <istream>
#include <ostream>

#include "src/inputs/loaded.h"

namespace gpuconform {

/// Reads the Matrix Market format: a coordinate file as CSR, with the order of each row's columns and any duplicates
/// kept as given; an array file as a dense matrix. Throws an InputError with the line and the cause.
Loaded readMatrixMarket(std::istream& file, Precision precision);

/// Writes a CSR matrix, in the order of its storage.
void writeMatrixMarket(std::ostream& file, const Array& matrix);

}  // namespace gpuconform
