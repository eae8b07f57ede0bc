#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/trace.h"

namespace gpuconform {

/// What a hunt has seen of one op in one type.
class Novelty {
 public:
  /// How many pairs of the case's features no case has had yet.
  [[nodiscard]] int newPairsIn(const Case& anyCase) const;
  void add(const Case& anyCase);

  /// Returns whether a run has a new kernel; without a trace, a new option of its variant.
  bool add(const std::string& subject, const std::string& variant, const Trace& trace);

  /// A trace costs as much as some runs, so there are fewer once they stop showing new kernels.
  [[nodiscard]] double shareToTrace() const;

 private:
  std::unordered_set<std::uint64_t> seen_;
  int tracesInVain_ = 0;
};

}  // namespace gpuconform
