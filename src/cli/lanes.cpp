#include "src/cli/lanes.h"

#include <algorithm>
#include <thread>

#include "src/support/storage.h"

namespace gpuconform {
namespace {

// Probes and stresses act on a whole process.
bool canShareProcesses(const Crew& crew, const RunOptions& options) {
  const auto hasLanes = [](const auto& member) { return member.second->hasLanes() && member.second->open().isReady(); };
  return std::ranges::all_of(crew.members, hasLanes) && !options.traces && options.counters.empty() &&
         options.manner.stresses.empty();
}

int lanesThatFit(const Crew& crew, const RunHeader& header) {
  constexpr double kBytesPerLane = 0x1p32;
  // Nearly all the work for a GPU is on the host too. A subject on the host has threads of its own.
  const double coresPerLane = crew.device ? 4.0 / 3 : 4;
  const double ofHost = std::min(std::thread::hardware_concurrency() / coresPerLane, memoryLimit() / kBytesPerLane);
  double lanes = ofHost / std::max<double>(1, static_cast<double>(header.devices.size()));
  for (const auto& [named, worker] : crew.members) {
    if (crew.device) lanes = std::min(lanes, worker->open().memoryBytes / kBytesPerLane);
  }
  return std::clamp(static_cast<int>(lanes), 1, kMostJobs);
}

}  // namespace

void setLanes(Crew& crew, Index cases, const RunOptions& options, const RunHeader& header) {
  constexpr Index kFewestCases = 100;  // that repay the start of another process
  const bool canShare = canShareProcesses(crew, options);
  if (options.jobs > 0 && (canShare || crew.device)) crew.lanes = options.jobs;
  if (options.jobs == 0 && canShare && cases >= kFewestCases) crew.lanes = lanesThatFit(crew, header);
  crew.sharesProcesses = canShare && crew.lanes > 1;
}

}  // namespace gpuconform
