#pragma once

#include <string>
#include <vector>

#include "gpuconform/inputs/loaded.h"
#include "gpuconform/ops/case.h"

namespace gpuconform {

/// Reads a .npy or .mtx file, or literal values such as "1,2;3,4".
Loaded loadSource(const std::string& source, Precision precision);

/// `values` in the storage that `operand` describes. A literal of one value stands for every element.
/// Throws an InputError if the shapes differ.
Array asOperand(const Array& values, const Operand& operand);
Array loadOperand(const Operand& operand, Precision precision);

/// Parses a user's case, takes sizes from its files and literals, and checks it, also against the memory.
/// What the user should know, such as that values were rounded, is added to `notes`.
Case readCase(std::string_view text, std::vector<std::string>& notes);

/// The same for a file with one case per line, where '#' starts a comment.
std::vector<Case> readCaseFile(const std::string& path, std::vector<std::string>& notes);

}  // namespace gpuconform
