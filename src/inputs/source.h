#pragma once

#include <string>

#include "gpuconform/ops/case.h"
#include "src/inputs/loaded.h"

namespace gpuconform {

/// As opposed to literal values.
bool isFile(const std::string& source);

/// Reads a .npy or .mtx file, or literal values such as "1,2;3,4".
Loaded loadSource(const std::string& source, Precision precision);

/// `values` in the storage that `operand` describes. A literal of one value stands for every element.
/// Throws an InputError if the shapes differ.
Array asOperand(const Array& values, const Operand& operand);
Array loadOperand(const Operand& operand);

}  // namespace gpuconform
