#include "src/report/page/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case.h"
#include "src/report/console.h"
#include "src/report/markdown.h"
#include "src/report/page/outcome.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

using Items = std::vector<std::string>;
using Groups = std::vector<const Tally::Group*>;

// GitHub takes 65,536 characters in a comment. Items are left out whole, since half a command would mislead.
constexpr std::size_t kRoomForFindings = 24'000;
constexpr std::size_t kRoomForOtherLists = 6'000;

std::string listOf(const Items& items, std::size_t room = kRoomForOtherLists) {
  std::string text;
  Index leftOut = 0;
  for (const std::string& item : items) {
    if (text.size() + item.size() < room) {
      text += "- " + item + "\n";
    } else {
      ++leftOut;
    }
  }
  if (leftOut > 0)
    text += fmt::format("- {} more {} on the HTML page\n", withCommas(leftOut), leftOut == 1 ? "is" : "are");
  return text;
}

std::string section(std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n### {}\n\n{}", title, body);
}

Items escaped(Items lines) {
  for (std::string& line : lines) line = markdownText(line);
  return lines;
}

Items itemsOf(Groups groups, std::string (*describeGroup)(const Tally::Group&)) {
  std::ranges::stable_sort(groups, std::greater(), &Tally::Group::count);
  Items items;
  for (const Tally::Group* group : groups) {
    items.push_back(fmt::format("**{}** {}", withCommas(group->count), markdownText(describeGroup(*group))));
    if (!group->first.rerun.empty()) items.back() += "\n  - " + markdownCode(group->first.rerun);
  }
  return items;
}

Items findingsOf(const Tally& tally) {
  Groups groups;
  for (const auto& [key, group] : tally.findings()) groups.push_back(&group);
  return itemsOf(groups, describeFinding);
}

Items remarksOf(const Tally& tally, bool (*selects)(Status)) {
  Groups groups;
  for (const auto& [key, group] : tally.remarks()) {
    if (selects(key.first)) groups.push_back(&group);
  }
  return itemsOf(groups, [](const Tally::Group& group) {
    const Verdict& first = group.first;
    return wasChecked(first.status) ? first.reason : fmt::format("{}: {}", nameOf(first.status), first.reason);
  });
}

std::string tableOf(const Tally& tally) {
  std::vector<Items> rows = {{"op"}};
  std::set<Precision> precisions = tally.precisions();
  precisions.insert(std::begin(kPrecisions), std::end(kPrecisions));
  for (const Precision precision : precisions) rows.front().emplace_back(nameOf(precision));
  for (const std::string_view op : opNames()) {
    const auto ofOp = tally.cells().find(std::string(op));
    if (ofOp == tally.cells().end()) continue;
    Items& row = rows.emplace_back(Items{markdownCode(op)});
    for (const Precision precision : precisions) {
      Tally::Counts counts;
      for (const auto& [subject, byPrecision] : ofOp->second) {
        if (byPrecision.contains(precision)) counts += byPrecision.at(precision);
      }
      row.push_back(markdownText(describeCounts(counts)));
    }
  }
  return rows.size() == 1 ? "" : markdownTable(rows);
}

Items setUpOf(const RunHeader& header) {
  Items lines = {"gpuconform " + describeRun(header)};
  for (const auto& [label, value] : describeMachine(header)) lines.push_back(fmt::format("{}: {}", label, value));
  return escaped(lines);
}

}  // namespace

std::string markdownSummaryOf(const RecordedRun& run) {
  const Tally tally(run.verdicts);
  const Outcome outcome = outcomeOf(run, tally);
  Items untested = escaped(outcome.gaps);
  std::ranges::move(remarksOf(tally, [](Status status) { return !wasChecked(status); }), std::back_inserter(untested));
  const Items known = remarksOf(tally, [](Status status) { return status == Status::kKnownFault; });
  return fmt::format("## gpuconform: {}\n\n{}\n", outcome.title, markdownText(outcome.summary)) +
         section("Warnings", listOf(escaped(outcome.warnings))) +
         section("Failures", listOf(findingsOf(tally), kRoomForFindings)) + section("Results", tableOf(tally)) +
         section("Known faults", listOf(known)) + section("Not tested", listOf(untested)) +
         section("Machine", listOf(setUpOf(run.header)));
}

}  // namespace gpuconform
