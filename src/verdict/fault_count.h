#pragma once

#include <map>
#include <string>

#include "gpuconform/ops/layout.h"

namespace gpuconform {

/// How often the entry of a known fault has been used.
struct FaultCount {
  std::string place;
  double maxShare = 1;
  Index covered = 0;
  Index excused = 0;

  /// Whether max_share allows so many `failures` among the covered verdicts.
  [[nodiscard]] bool allows(Index failures) const {
    constexpr double kAlwaysExcused = 3;  // a rare fault may come early in a run
    return failures <= kAlwaysExcused + maxShare * covered;
  }
};

/// By the entry's number, which unlike the path of its file is the same on every machine.
using FaultCounts = std::map<Index, FaultCount>;

}  // namespace gpuconform
