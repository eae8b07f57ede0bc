#pragma once

#include <chrono>

#include "src/engine/engine.h"
#include "src/engine/hunt/attempt.h"

namespace gpuconform {

using Deadline = std::chrono::steady_clock::time_point;

struct Failure {
  Attempt attempt;
  Verdict verdict;
  bool isExplained = true;  ///< whether its cause was sought
  bool isSmallest = false;  ///< whether shrinking came to its end, so that it needs each of its settings
};

/// With fewer stresses, a smaller case and fewer options, as far as it gets by the deadline. The failure itself, if no
/// smaller one shows twice.
Failure smallestLike(const Failure& failure, Engine& engine, const Subject& subject, Deadline deadline);

}  // namespace gpuconform
