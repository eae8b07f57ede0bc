#include "src/report/max_share.h"

#include <fmt/format.h>

#include <map>

namespace gpuconform {
namespace {

struct Total {
  RareFault fault;
  std::vector<Verdict*> excused = {};
};

std::map<std::string, Total> totalsById(std::vector<RunPart>& shards) {
  std::map<std::string, Total> totals;
  for (RunPart& shard : shards) {
    for (const RareFault& fault : shard.run.caveats.rareFaults) {
      const auto [total, isNew] = totals.try_emplace(fault.id, Total{fault});
      if (!isNew) total->second.fault.covered += fault.covered;
    }
    for (Verdict& verdict : shard.run.verdicts) {
      for (const std::string& id : verdict.rareFaults) {
        if (totals.contains(id)) totals.at(id).excused.push_back(&verdict);
      }
    }
  }
  return totals;
}

// The first of its details is what was wrong.
void takeExcuseBack(Verdict& verdict, const Total& total) {
  if (verdict.status != Status::kKnownFault) return;
  verdict.status = Status::kFail;
  verdict.details.push_back(
      fmt::format("not a known fault: all shards together show it in {} of {} verdicts, and max_share is {}: {}",
                  total.excused.size(), total.fault.covered, total.fault.maxShare, total.fault.excuse));
  verdict.reason = verdict.details.front();
  verdict.details.erase(verdict.details.begin());
}

}  // namespace

void applyMaxShares(std::vector<RunPart>& shards) {
  if (shards.size() == 1) return;
  for (const auto& [id, total] : totalsById(shards)) {
    Index failures = 0;
    for (Verdict* verdict : total.excused) {
      if (!isRareEnough(++failures, total.fault.covered, total.fault.maxShare)) takeExcuseBack(*verdict, total);
    }
  }
}

}  // namespace gpuconform
