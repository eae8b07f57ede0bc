#pragma once

#include <chrono>

#include "src/engine/engine.h"
#include "src/engine/hunt/attempt.h"

namespace gpuconform {

using Deadline = std::chrono::steady_clock::time_point;

struct Failure {
  Attempt attempt;
  Verdict verdict;
};

/// Makes failures smaller: in their stresses, their case, and the options of their variant.
class Reducer {
 public:
  /// `explaining` gives the verdict on the result, and was made with `options`.
  Reducer(Engine& explaining, EngineOptions options);

  /// As far as it gets by the deadline. The failure itself, if no smaller one shows twice.
  Failure smallestLike(const Failure& failure, const Subject& subject, Deadline deadline);

 private:
  Engine& explaining_;
  Engine searching_;
};

}  // namespace gpuconform
