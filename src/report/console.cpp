#include "src/report/console.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "gpuconform/ops/case.h"
#include "src/report/markdown.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

std::string tableOf(const Tally& tally, const std::vector<Precision>& precisions) {
  std::vector<std::vector<std::string>> rows = {{std::string("op"), "subject"}};
  for (const Precision precision : precisions) rows[0].emplace_back(nameOf(precision));
  const auto ranAny = [&](const auto& cell) {
    return std::ranges::count(precisions, cell.first) > 0 &&
           cell.second.where([](Status status) { return status != Status::kSkipped; }) > 0;
  };
  for (const std::string_view op : opNames()) {
    const auto ofOp = tally.cells().find(std::string(op));
    if (ofOp == tally.cells().end()) continue;
    for (const auto& [subject, byPrecision] : ofOp->second) {
      if (std::ranges::none_of(byPrecision, ranAny)) continue;
      std::vector<std::string>& row = rows.emplace_back(std::vector{std::string(op), subject});
      for (const Precision precision : precisions) {
        row.push_back(byPrecision.contains(precision) ? describeCounts(byPrecision.at(precision)) : "-");
      }
    }
  }
  return rows.size() == 1 ? "" : "\n" + aligned(rows);
}

// All types side by side would be too wide for a terminal.
std::string tableOf(const Tally& tally) {
  using enum Precision;
  return tableOf(tally, {kFloat, kDouble}) + tableOf(tally, {kHalf, kBfloat16}) + tableOf(tally, {kE4m3, kE5m2, kInt8});
}

std::string section(std::string_view title, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n{}", title, lines);
}

std::string remarksOn(const Tally& tally, Status wanted) {
  std::string lines;
  for (const auto& [key, group] : tally.remarks()) {
    if (key.first != wanted) continue;
    lines += fmt::format("  {:>7}  {}\n", withCommas(group.count), key.second);
    if (!group.first.rerun.empty()) lines += fmt::format("           rerun: {}\n", group.first.rerun);
  }
  return lines;
}

std::string findingsOf(const Tally& tally) {
  std::string lines;
  for (const auto& [key, group] : tally.findings()) {
    lines += fmt::format("  {:>7}  {}\n           rerun: {}\n", withCommas(group.count), describeFinding(group),
                         group.first.rerun);
  }
  return lines;
}

std::string kernelsOf(const Tally& tally) {
  const Index count = std::ssize(tally.kernels());
  return count == 0 ? "" : fmt::format("\nDistinct kernels tested: {}\n", withCommas(count));
}

}  // namespace

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) text += fmt::format("{:{}}  ", row[i], widths[i]);
    text += row.back() + "\n";
  }
  return text;
}

std::string describeSetUp(const RunHeader& header) {
  std::string text = fmt::format("gpuconform {}, seed {}", header.program, header.seed);
  if (!header.tier.empty()) text += fmt::format(", {} tier", header.tier);
  if (header.shards > 1) text += fmt::format(", shard {} of {}", header.shard, header.shards);
  for (Facts device : header.devices) text += "\nGPU: " + device["name"];
  if (!header.libraries.empty()) text += "\nLibraries: " + describeLibraries(header);
  for (const auto& [name, value] : header.environment) text += fmt::format("\nEnvironment: {}={}", name, value);
  return printable(text + "\n");
}

std::string describeUnchecked(const Tally& tally, const Caveats& caveats) {
  std::vector<std::string> parts;
  for (const Status status : {Status::kUnsupported, Status::kSkipped}) {
    if (tally.total()[status] > 0)
      parts.push_back(fmt::format("{} {}", withCommas(tally.total()[status]), nameOf(status)));
  }
  if (caveats.casesWithoutSubject > 0)
    parts.push_back(counted(caveats.casesWithoutSubject, "case") + " without a subject");
  return parts.empty() ? "" : fmt::format("; not checked: {}", fmt::join(parts, ", "));
}

std::string describeTotals(const Tally& tally, const Caveats& caveats) {
  const Index known = tally.total()[Status::kKnownFault];
  std::string text = fmt::format("{}, {} failed", counted(tally.total().where(wasChecked), "verdict"),
                                 withCommas(tally.total().where(failsTheRun)));
  if (known > 0) text += ", " + counted(known, "known fault");
  text += describeUnchecked(tally, caveats);
  std::vector<std::string> loosenings(caveats.looseningFiles.begin(), caveats.looseningFiles.end());
  loosenings.insert(loosenings.end(), tally.loosenings().begin(), tally.loosenings().end());
  if (!loosenings.empty()) text += onOneLine(fmt::format("; rule loosened by: {}", fmt::join(loosenings, ", ")));
  if (tally.checkedOnGpu() == 0) return text + ". No GPU was tested";
  return text + fmt::format(". {} ran on the GPU", withCommas(tally.checkedOnGpu()));
}

std::string describeCounts(const Tally::Counts& counts) {
  std::vector<std::string> parts;
  for (const std::string_view name : namesOf(Status{})) {
    const auto status = parseName<Status>(name, "status");
    if (counts[status] > 0) parts.push_back(fmt::format("{} {}", withCommas(counts[status]), name));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describeFinding(const Tally::Group& finding) {
  const Verdict& first = finding.first;
  std::string what = first.status == Status::kFail ? "cause unknown" : std::string(nameOf(first.status));
  if (first.cause) what = first.cause->text;
  std::string where;
  if (!finding.devices.empty()) {
    where = fmt::format(", on device{} {}", finding.devices.size() > 1 ? "s" : "", fmt::join(finding.devices, ", "));
  }
  return fmt::format("{}, {}{}: {}", first.subject, first.op, where, what);
}

std::string describeChecks(const Tally& tally, const std::string& belowTable) {
  std::string idle;
  for (const auto& [subject, reason] : tally.neverSupported()) idle += fmt::format("  {}: {}\n", subject, reason);
  return printable(tableOf(tally) + belowTable + kernelsOf(tally) +
                   section("Skipped", remarksOn(tally, Status::kSkipped)) +
                   section("Unsupported", remarksOn(tally, Status::kUnsupported)) +
                   section("Subjects that supported no case", idle) +
                   section("Passed with a remark", remarksOn(tally, Status::kPass)) +
                   section("Known faults (--strict fails them)", remarksOn(tally, Status::kKnownFault)));
}

std::string describeTally(const Tally& tally, const std::string& belowTable) {
  return describeChecks(tally, belowTable) + printable(section("Findings", findingsOf(tally)));
}

}  // namespace gpuconform
