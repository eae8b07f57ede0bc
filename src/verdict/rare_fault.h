#pragma once

#include <string>

#include "gpuconform/ops/layout.h"

namespace gpuconform {

/// Whether `maxShare` lets a known fault excuse so many `failures` among the verdicts that it has `covered`.
inline bool isRareEnough(Index failures, Index covered, double maxShare) {
  constexpr double kAlwaysExcused = 3;  // a rare fault may come early in a run
  return failures <= kAlwaysExcused + maxShare * covered;
}

/// What a shard tells of a known fault with a max_share, since that holds for all shards together.
struct RareFault {
  std::string id;      ///< the same wherever its file lies, and whatever else that holds
  std::string excuse;  ///< its reason and place
  double maxShare = 1;
  Index covered = 0;
};

}  // namespace gpuconform
