#pragma once

#include <cstddef>

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// How a run shares the host's memory between the cases ahead and the workers.
class MemoryPolicy {
 public:
  /// Each of `workers` holds a copy of the operands of a case.
  MemoryPolicy(double limitBytes, int workers) : limit_(limitBytes), workers_(workers) {}

  [[nodiscard]] int workers() const { return workers_; }
  [[nodiscard]] double needOf(const Case& anyCase) const;

  /// Whether so many cases, which need `bytes` together, may be held at once for crews of up to `lanes`.
  [[nodiscard]] bool mayHold(std::size_t cases, double bytes, std::size_t lanes) const;

  /// Whether the workers of one of `lanes` must give up their memory before `next`. They keep enough for the largest
  /// operands so far.
  [[nodiscard]] bool mustReleaseBefore(const Case& next, double largestBytes, int lanes) const;

 private:
  double limit_;
  int workers_;
};

}  // namespace gpuconform
