#pragma once

#include <optional>

#include "src/engine/series.h"

namespace gpuconform {

/// The runs behind a verdict.
struct Runs {
  /// The one that the verdict speaks of, if that has an output.
  std::optional<Trial> trial;

  /// A second run that has failed in another way than the first. It counts if a known fault excuses the first.
  std::optional<Verdict> otherFailure = {};
  std::optional<Trial> otherTrial = {};
};

/// Runs a case, runs it again where that is worth it, and under load many times, and judges the outputs.
Runs runRepeatedly(const Candidate& candidate, SharedCase& sharedCase, Series& series, Verdict& verdict);

}  // namespace gpuconform
