#pragma once

#include <filesystem>
#include <string>

#include "src/diagnosis/diagnosis.h"

namespace gpuconform {

/// Writes the inputs, the expected and the actual output of a failure into a folder of its own under `root`: dense
/// ones as .npy, CSR as .mtx. Inputs are as a case's files give them. Returns that folder.
std::string dump(const std::filesystem::path& root, const Verdict& verdict, const Trial& failure, int device = 0);

}  // namespace gpuconform
