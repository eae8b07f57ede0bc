#pragma once

#include <filesystem>
#include <string>

#include "src/engine/hunt/hunter.h"

namespace gpuconform {

/// The subject, the variant, the op and the cause.
std::string headlineOf(const Finding& finding);

/// Each with what its failures share, its smallest case, and its entry for a known-faults file.
std::string describeFindings(const Findings& findings);

/// Each replaces its file in one step, so that a kill leaves the last whole one. Throws an InputError if it cannot.
void writeFoundCases(const Hunt& hunt, const std::filesystem::path& folder);
void writeFoundFaults(const Findings& findings, const std::filesystem::path& folder);

}  // namespace gpuconform
