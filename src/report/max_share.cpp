#include "src/report/max_share.h"

#include <fmt/format.h>

#include <map>

namespace gpuconform {
namespace {

struct Total {
  double maxShare = 1;
  Index covered = 0;
  std::vector<Verdict*> excused;
};

std::map<std::string, Total> totalsById(std::vector<RunPart>& shards) {
  std::map<std::string, Total> totals;
  for (RunPart& shard : shards) {
    std::map<std::string, Total*> byExcuse;
    for (const RareFault& fault : shard.run.caveats.rareFaults) {
      Total& total = totals[fault.id];
      total.maxShare = fault.maxShare;
      total.covered += fault.covered;
      byExcuse[fault.excuse] = &total;
    }
    for (Verdict& verdict : shard.run.verdicts) {
      if (verdict.status == Status::kKnownFault && byExcuse.contains(verdict.reason))
        byExcuse.at(verdict.reason)->excused.push_back(&verdict);
    }
  }
  return totals;
}

// The first of its details is what was wrong.
void takeExcuseBack(Verdict& verdict, const Total& total) {
  verdict.status = Status::kFail;
  verdict.details.push_back(
      fmt::format("not a known fault: all shards together show it in {} of {} verdicts, and max_share is {}: {}",
                  total.excused.size(), total.covered, total.maxShare, verdict.reason));
  verdict.reason = verdict.details.front();
  verdict.details.erase(verdict.details.begin());
}

}  // namespace

void applyMaxShares(std::vector<RunPart>& shards) {
  if (shards.size() == 1) return;
  for (const auto& [id, total] : totalsById(shards)) {
    Index failures = 0;
    for (Verdict* verdict : total.excused) {
      if (!isRareEnough(++failures, total.covered, total.maxShare)) takeExcuseBack(*verdict, total);
    }
  }
}

}  // namespace gpuconform
