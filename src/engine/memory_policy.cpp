#include "src/engine/memory_policy.h"

#include <algorithm>

#include "src/inputs/memory_need.h"

namespace gpuconform {
namespace {

// Shares of the limit.
constexpr double kShareForCasesAhead = 1.0 / 4;
constexpr double kShareForLanes = 1.0 / 4;
constexpr double kNegligibleShare = 1.0 / 64;
constexpr double kUsableShare = 0.9;

}  // namespace

double MemoryPolicy::needOf(const Case& anyCase) const { return memoryNeed(anyCase, workers_); }

// Small cases run far ahead, to even out their costs. Of large ones, each lane gets one, and its next is being
// prepared.
bool MemoryPolicy::mayHold(std::size_t cases, double bytes, std::size_t lanes) const {
  constexpr std::size_t kMostSmallCases = 256;
  constexpr double kBytesForSmallCases = 0x1p31;
  if (cases == 1) return true;
  return bytes <= kShareForCasesAhead * limit_ &&
         cases <= (bytes <= kBytesForSmallCases ? kMostSmallCases : 2 * lanes + 1);
}

bool MemoryPolicy::mustReleaseBefore(const Case& next, double largestBytes, int lanes) const {
  if (largestBytes < kNegligibleShare * limit_) return false;
  if (lanes > 1 && lanes * largestBytes > kShareForLanes * limit_) return true;
  const double idleSharedMemory = workers_ * std::max(largestBytes - storageBytes(next), 0.0);
  const double lastCopyOnTheHost = largestBytes;
  return idleSharedMemory + lastCopyOnTheHost + std::max(needOf(next), kShareForCasesAhead * limit_) >
         kUsableShare * limit_;
}

}  // namespace gpuconform
