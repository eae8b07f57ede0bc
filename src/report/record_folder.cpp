#include "src/report/record_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/op.h"
#include "src/report/records.h"

namespace gpuconform {
namespace {

namespace fs = std::filesystem;

// Empty for a file, and for what cannot be examined.
std::set<fs::path> entriesOf(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

bool hasRecords(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kRecordsFile, ignored);
}

// Two levels down, since each job of an array has a folder of shards.
std::vector<RunPart> readablePartsBelow(const fs::path& folder) {
  std::set<fs::path> folders = entriesOf(folder);
  for (const fs::path& inner : entriesOf(folder)) folders.merge(entriesOf(inner));
  std::vector<RunPart> parts;
  for (const fs::path& inner : folders) {
    try {
      if (hasRecords(inner)) std::ranges::move(readRecords(inner / kRecordsFile), std::back_inserter(parts));
    } catch (const InputError&) {
      continue;  // nobody has asked for this file, and it may be another program's
    }
  }
  return parts;
}

// A merge may change the status. The duration, in microseconds, tells one run of a test from another.
auto identityOf(const Verdict& verdict) {
  return std::tie(verdict.seconds, verdict.hash, verdict.caseText, verdict.subject, verdict.variant);
}

// The times of files do not survive a copy, so the records themselves must tell.
void expectNoNewerShards(const std::vector<RunPart>& own, std::vector<RunPart> below) {
  std::erase_if(below, [&](const RunPart& part) {
    const bool mayBeShard = part.run.header.shards > 1 || own.front().isMerged;  // a split may have one shard
    return !mayBeShard || part.run.header.started < own.front().run.header.started;
  });
  if (below.empty()) return;
  std::set<decltype(identityOf({}))> held;
  for (const RunPart& part : own) {
    for (const Verdict& verdict : part.run.verdicts) held.insert(identityOf(verdict));
  }
  const bool hasEnded = std::ranges::all_of(own, [](const RunPart& part) { return part.run.exitStatus.has_value(); });
  const auto isHeld = [&](const RecordedRun& shard) {
    return (shard.exitStatus || !hasEnded) &&
           std::ranges::all_of(shard.verdicts, [&](const Verdict& each) { return held.contains(identityOf(each)); });
  };
  std::map<int, std::string> lastStartsHeld;  // by shard, since a retry supersedes it
  std::vector<const RunPart*> lacking;
  for (const RunPart& part : below) {
    if (isHeld(part.run)) {
      std::string& last = lastStartsHeld[part.run.header.shard];
      last = std::max(last, part.run.header.started);
    } else {
      lacking.push_back(&part);
    }
  }
  for (const RunPart* part : lacking) {
    expect(part->run.header.started < lastStartsHeld[part->run.header.shard],
           fmt::format("{} lacks the newer {}; merge the shards again, or name the file that you mean",
                       own.front().place, part->place));
  }
}

std::vector<RunPart> ownPartsOf(const fs::path& folder) {
  std::vector<RunPart> own = readRecords(folder / kRecordsFile);
  expectNoNewerShards(own, readablePartsBelow(folder));
  return own;
}

}  // namespace

std::vector<RunPart> partsAt(const fs::path& path) {
  std::error_code ignored;  // what cannot be examined is left to openInput(), which names the cause
  if (!fs::is_directory(path, ignored)) return readRecords(path);
  if (hasRecords(path)) return ownPartsOf(path);
  std::vector<RunPart> parts;
  for (const fs::path& inner : entriesOf(path)) {
    if (hasRecords(inner)) std::ranges::move(ownPartsOf(inner), std::back_inserter(parts));
  }
  if (parts.empty()) return readRecords(path / kRecordsFile);  // which says that it is missing
  return parts;
}

}  // namespace gpuconform
