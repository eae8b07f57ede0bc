#include "src/report/recorded_run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/op.h"
#include "src/report/exit_status.h"
#include "src/report/max_share.h"
#include "src/report/record_folder.h"
#include "src/report/records.h"
#include "src/report/set_up.h"
#include "src/report/tally.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

void expectOneRun(const std::vector<RunPart>& parts) {
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const RunPart& previous = parts[i - 1];
    const RunHeader& header = parts[i].run.header;
    const std::string both = previous.place + " and " + parts[i].place;
    for (const auto& [kind, what, before, after] : compareSetUps(previous.run.header, header)) {
      expect(kind == SetUpDifference::Kind::kIncidental,
             fmt::format("{} are not shards of one run: {} is {} and {}; gpuconform diff compares two runs", both, what,
                         quote(before), quote(after)));
    }
    expect(header.shards > 1, both + " each hold a whole run; name one, or compare them with gpuconform diff");
    std::vector<std::string> ofOnlyOne;
    std::ranges::set_symmetric_difference(previous.run.header.subjects, header.subjects, std::back_inserter(ofOnlyOne));
    if (!ofOnlyOne.empty() && !previous.run.header.subjects.empty() && !header.subjects.empty())
      throw InputError(
          fmt::format("{} are not shards of one run: only one has the subject {}", both, quote(ofOnlyOne[0])));
    expect(header.shard != previous.run.header.shard,
           fmt::format("{} both hold shard {}; leave one out", both, header.shard));
  }
}

// As "Shards 1, 4-7 of 8 are missing"; empty if none is.
std::string describeMissing(const std::vector<RunPart>& parts) {
  const int shards = parts.front().run.header.shards;
  std::vector<std::string> gaps;
  int next = 0;
  const auto skipTo = [&](int shard) {
    if (shard > next) gaps.push_back(shard == next + 1 ? fmt::to_string(next) : fmt::format("{}-{}", next, shard - 1));
  };
  for (const RunPart& part : parts) {
    skipTo(part.run.header.shard);
    next = part.run.header.shard + 1;
  }
  skipTo(shards);
  if (gaps.empty()) return "";
  const bool isOne = shards - std::ssize(parts) == 1;
  return fmt::format("Shard{} {} of {} {} missing.", isOne ? "" : "s", fmt::join(gaps, ", "), shards,
                     isOne ? "is" : "are");
}

void keepShared(Facts& facts, const Facts& others) {
  std::erase_if(facts, [&](const auto& fact) { return std::ranges::count(others, fact) == 0; });
}

// Says only what holds for all shards.
RunHeader mergedHeader(const std::vector<RunPart>& parts) {
  RunHeader merged = parts.front().run.header;
  std::set<std::string> cpus;
  for (const RunPart& part : parts) {
    const RunHeader& header = part.run.header;
    merged.started = std::min(merged.started, header.started);
    if (!header.cpu.empty()) cpus.insert(header.cpu);
    keepShared(merged.environment, header.environment);
    for (std::size_t i = 0; i < std::min(merged.devices.size(), header.devices.size()); ++i) {
      keepShared(merged.devices[i], header.devices[i]);
    }
  }
  merged.cpu = fmt::to_string(fmt::join(cpus, "; "));
  merged.shard = 0;
  merged.shards = 1;
  merged.subjects.clear();
  return merged;
}

// The status that one run would have had. Whether too little was checked shows only in all shards together.
int mergedStatus(const std::vector<RunPart>& parts, const RecordedRun& whole) {
  std::set<int> statuses;
  for (const RunPart& part : parts) statuses.insert(part.run.exitStatus.value_or(kNothingChecked));
  if (parts.size() == 1) return *statuses.begin();
  statuses.erase(kNothingChecked);
  if (!statuses.empty() && *statuses.rbegin() != kAllPassed) return *statuses.rbegin();
  const Tally tally(whole.verdicts);
  if (tally.total().where(failsTheRun) > 0) return kSomethingFailed;
  // Only a run with a GPU can have required one.
  const Index checked = whole.header.devices.empty() ? tally.total().where(wasChecked) : tally.checkedOnGpu();
  const bool isEnough = (statuses.contains(kAllPassed) || checked > 0) && gapsOf(tally, whole.caveats).empty();
  return isEnough ? kAllPassed : kNothingChecked;
}

}  // namespace

RecordedRun readRun(const std::vector<std::string>& paths) {
  std::vector<RunPart> parts;
  for (const std::string& path : paths) std::ranges::move(partsAt(path), std::back_inserter(parts));
  expect(!parts.empty(), "no records are named");
  std::ranges::stable_sort(parts, {}, [](const RunPart& part) { return part.run.header.shard; });
  expectOneRun(parts);
  const std::string missing = describeMissing(parts);
  const bool isWhole = missing.empty() &&
                       std::ranges::all_of(parts, [](const RunPart& part) { return part.run.exitStatus.has_value(); });
  if (isWhole) applyMaxShares(parts);

  RecordedRun run{mergedHeader(parts), std::move(parts.front().run.verdicts), {}, {}};
  if (!missing.empty()) run.warnings.push_back(missing);
  for (RunPart& part : parts) {
    if (&part != &parts.front()) std::ranges::move(part.run.verdicts, std::back_inserter(run.verdicts));
    std::ranges::move(part.run.warnings, std::back_inserter(run.warnings));
    Caveats& caveats = part.run.caveats;  // every shard counts all the cases without a subject
    run.caveats.casesWithoutSubject = std::max(run.caveats.casesWithoutSubject, caveats.casesWithoutSubject);
    run.caveats.gaps.merge(caveats.gaps);
    run.caveats.looseningFiles.merge(caveats.looseningFiles);
  }
  if (isWhole) run.exitStatus = mergedStatus(parts, run);
  return run;
}

std::string writeRun(const std::string& folder, const RecordedRun& run) {
  RecordWriter records(folder, run.header, {{std::ssize(run.verdicts), run.warnings}});
  for (const Verdict& verdict : run.verdicts) records.add(verdict);
  if (run.exitStatus) records.close(*run.exitStatus, run.caveats);
  return records.movedAside();
}

}  // namespace gpuconform
