#pragma once

#include <string>
#include <vector>

#include "src/engine/engine.h"
#include "src/report/tally.h"

// On what the user has written and that matches nothing. Each function returns the warnings.

namespace gpuconform {

using Warnings = std::vector<std::string>;

/// On standard error: the first few, and the number of the others.
void printWarnings(const Warnings& warnings);

Warnings unmatchedSubjectGlobs(const std::vector<std::string>& globs, const std::vector<Subject>& subjects);

/// Those too whose subjects take none of the cases.
Warnings idleSubjectGlobs(const std::vector<std::string>& globs, const std::vector<Subject>& subjects,
                          const std::vector<Case>& cases);

/// The keys of a tolerances file that apply to none of `subjects`.
Warnings idleTolerances(const Tolerances& tolerances, const std::vector<Subject>& subjects);

/// Causes that do not exist, and conditions that exclude nothing.
Warnings doubtsAbout(const std::vector<KnownFault>& faults);

/// The subjects, variants, devices and libraries that the user's entries name, and the run has not met.
Warnings idleKnownFaults(const std::vector<KnownFault>& faults, const Workers& workers, const Tally& tally);

}  // namespace gpuconform
