#include "src/support/cgroup.h"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "src/support/text.h"

namespace gpuconform {
namespace {

namespace fs = std::filesystem;

// Slurm limits the job, and runs its tasks some levels below. A container may see only the top of its path.
double tightestAlong(const fs::path& mount, fs::path group, const char* file) {
  double tightest = HUGE_VAL;
  for (;; group = group.parent_path()) {
    if (double bytes = 0; std::ifstream(mount / group / file) >> bytes) tightest = std::min(tightest, bytes);
    if (group.empty()) return tightest;
  }
}

}  // namespace

double cgroupMemoryLimit(const fs::path& root) {
  fs::path version1;
  fs::path version2;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (controllers.empty()) version2 = path;
    if (std::ranges::count(split(controllers, ','), "memory") > 0) version1 = path;
  }
  return std::min(tightestAlong(root / "sys/fs/cgroup", version2.relative_path(), "memory.max"),
                  tightestAlong(root / "sys/fs/cgroup/memory", version1.relative_path(), "memory.limit_in_bytes"));
}

}  // namespace gpuconform
