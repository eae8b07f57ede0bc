#pragma once

#include <string>
#include <vector>

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// Parses a user's case, takes sizes from its files and literals, and checks it, also against the memory.
/// What the user should know, such as that values were rounded, is added to `notes`.
Case readCase(std::string_view text, std::vector<std::string>& notes);

/// The same for a file with one case per line, where '#' starts a comment.
std::vector<Case> readCaseFile(const std::string& path, std::vector<std::string>& notes);

}  // namespace gpuconform
