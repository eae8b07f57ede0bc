#include "src/report/record_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "gpuconform/ops/op.h"
#include "src/report/records.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

namespace fs = std::filesystem;

// What cannot be examined is left to openInput(), which names the cause.
std::vector<RunPart> partsInFoldersOf(const fs::path& folder) {
  std::error_code ignored;
  const std::set<fs::path> folders(fs::directory_iterator(folder, ignored), fs::directory_iterator());
  std::vector<RunPart> parts;
  for (const fs::path& inner : folders) {
    if (fs::exists(inner / kRecordsFile, ignored))
      std::ranges::move(readRecords(inner / kRecordsFile), std::back_inserter(parts));
  }
  return parts;
}

// A merge may change the status. The duration, in microseconds, tells one run of a test from another.
auto identityOf(const Verdict& verdict) {
  return std::tie(verdict.seconds, verdict.hash, verdict.caseText, verdict.subject, verdict.variant);
}

// The times of files do not survive a copy, so the records themselves must tell.
void expectNoNewerShards(const fs::path& folder, const std::vector<RunPart>& own) {
  std::vector<RunPart> shards = partsInFoldersOf(folder);
  std::erase_if(shards, [&](const RunPart& part) {
    return part.run.header.shards == 1 || part.run.header.started < own.front().run.header.started;
  });
  if (shards.empty()) return;
  std::set<decltype(identityOf({}))> held;
  for (const RunPart& part : own)
    std::ranges::transform(part.run.verdicts, std::inserter(held, held.end()), identityOf);
  const auto isHeld = [&](const Verdict& verdict) { return held.contains(identityOf(verdict)); };
  for (const auto& [place, shard] : shards) {
    const bool endsAlike = shard.exitStatus || !own.front().run.exitStatus;
    expect(endsAlike && std::ranges::all_of(shard.verdicts, isHeld),
           fmt::format("{0} lacks the newer shard {1}; name the file that you mean, or merge again: "
                       "gpuconform report {2}/*/ --out {2}",
                       own.front().place, place, shellWord(folder.string())));
  }
}

}  // namespace

std::vector<RunPart> partsAt(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return readRecords(path);
  if (!fs::exists(path / kRecordsFile, ignored)) {
    if (std::vector<RunPart> inner = partsInFoldersOf(path); !inner.empty()) return inner;
  }
  std::vector<RunPart> own = readRecords(path / kRecordsFile);
  expectNoNewerShards(path, own);
  return own;
}

}  // namespace gpuconform
