#include "src/report/page/page_data.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "gpuconform/ops/case.h"
#include "src/report/page/outcome.h"
#include "src/report/records.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

using Json = nlohmann::json;
using Rows = std::vector<std::reference_wrapper<const Verdict>>;

/// Gives each distinct value a number: its place in values().
template <class Map>
class Numbering {
 public:
  std::size_t operator()(const typename Map::key_type& value) {
    const auto [entry, isNew] = numbers_.try_emplace(value, values_.size());
    if (isNew) values_.emplace_back(value);
    return entry->second;
  }

  [[nodiscard]] Json::array_t values() && { return std::move(values_); }

 private:
  Map numbers_;
  Json::array_t values_;
};

std::string_view kindOf(Status status) {
  if (failsTheRun(status)) return "fail";
  if (status == Status::kKnownFault) return "known";
  return status == Status::kPass ? "pass" : "untested";
}

// The words that many verdicts share. The reason of a failure has its own figures, and is left to its record.
std::string noteOf(const Verdict& verdict) {
  if (!failsTheRun(verdict.status)) return verdict.reason;
  return verdict.cause ? verdict.cause->text : "";
}

// With a NUL, which no command holds, in place of the case, the failures of a subject share one text.
std::string rerunPatternOf(const Verdict& verdict) {
  std::string pattern = verdict.rerun;
  const std::size_t place = pattern.rfind(verdict.caseText);
  if (place != std::string::npos) pattern.replace(place, verdict.caseText.size(), 1, '\0');
  return pattern;
}

Json rounded(std::optional<double> number) {
  return number ? Json(parseReal(fmt::format("{:.4g}", *number)).value_or(*number)) : Json();
}

// The page walks the rows group by group, which is much faster where each group lies together in memory.
Rows inGroups(const std::vector<Verdict>& verdicts) {
  std::map<std::tuple<std::string_view, std::string_view, Precision>, Rows> groups;
  for (const Verdict& verdict : verdicts)
    groups[{verdict.op, verdict.subject, verdict.precision}].emplace_back(verdict);
  Rows rows;
  for (const auto& [key, group] : groups) rows.insert(rows.end(), group.begin(), group.end());
  return rows;
}

Json packedVerdicts(const Rows& verdicts) {
  Numbering<std::unordered_map<std::string, std::size_t>> texts;
  Numbering<std::map<std::vector<std::size_t>, std::size_t>> kernelLists;
  Json packed;
  const auto add = [&](const char* name, auto valueOf) {
    Json::array_t column;
    column.reserve(verdicts.size());
    for (const Verdict& verdict : verdicts) column.emplace_back(std::invoke(valueOf, verdict));
    packed["columns"][name] = std::move(column);
  };
  const auto addText = [&](const char* name, auto textOf) {
    add(name, [&](const Verdict& verdict) { return texts(std::string(std::invoke(textOf, verdict))); });
  };
  addText("op", &Verdict::op);
  addText("precision", [](const Verdict& verdict) { return nameOf(verdict.precision); });
  addText("status", [](const Verdict& verdict) { return nameOf(verdict.status); });
  addText("class", [](const Verdict& verdict) { return nameOf(verdict.traits.arithmetic); });
  addText("device", [](const Verdict& verdict) { return verdict.device ? std::to_string(*verdict.device) : ""; });
  addText("subject", &Verdict::subject);
  addText("variant", &Verdict::variant);
  addText("cause", std::mem_fn(&Verdict::causeId));
  addText("note", noteOf);
  addText("rerun", rerunPatternOf);
  addText("case", &Verdict::caseText);
  add("terms", &Verdict::sumLength);
  add("error", [](const Verdict& verdict) { return rounded(verdict.error); });
  add("threshold", [](const Verdict& verdict) { return rounded(verdict.threshold); });
  add("bits", [](const Verdict& verdict) { return rounded(verdict.bits); });
  add("kernels", [&](const Verdict& verdict) {
    std::vector<std::size_t> names;
    for (const Trace::Kernel& kernel : verdict.trace.kernels) names.push_back(texts(kernel.name));
    return kernelLists(names);
  });
  packed["texts"] = std::move(texts).values();
  packed["kernelLists"] = std::move(kernelLists).values();
  return packed;
}

// The records of failures and known faults by row, as far as a browser loads them quickly. The findings take turns, so
// that a flood of one fault does not crowd out a rare one.
Json recordsOfFaults(const Rows& verdicts) {
  constexpr std::size_t kRoom = std::size_t{4} << 20;
  std::map<std::tuple<std::string, std::string, Precision, Status, std::string>, Index> sizes;
  std::vector<std::pair<Index, std::size_t>> turns;
  for (std::size_t row = 0; row < verdicts.size(); ++row) {
    const Verdict& verdict = verdicts[row];
    if (verdict.status == Status::kPass || !wasChecked(verdict.status)) continue;
    const std::string story = failsTheRun(verdict.status) ? verdict.causeId() : verdict.reason;
    turns.emplace_back(sizes[{verdict.subject, verdict.op, verdict.precision, verdict.status, story}]++, row);
  }
  std::ranges::sort(turns);
  Json records = Json::object();
  std::size_t used = 0;
  for (const auto& [turn, row] : turns) {
    if (used > kRoom) break;
    std::string record = toJson(verdicts[row]);
    used += record.size();
    records[std::to_string(row)] = std::move(record);
  }
  return records;
}

void addVocabulary(Json& data) {
  data["ops"] = opNames();
  for (const Precision precision : kInputTypes) {
    data["precisions"].push_back({{"name", nameOf(precision)}, {"bits", formatOf(wideTypeOf(precision)).bits}});
  }
  for (const std::string_view name : namesOf(Status{})) {
    data["kinds"][std::string(name)] = kindOf(parseName<Status>(name, "status"));
  }
}

void addOverview(Json& data, const RecordedRun& run) {
  const Outcome outcome = outcomeOf(run, Tally(run.verdicts));
  data["outcome"] = {{"tone", nameOf(outcome.tone)},
                     {"title", outcome.title},
                     {"summary", outcome.summary},
                     {"warnings", outcome.warnings},
                     {"gaps", outcome.gaps}};
  data["run"] = describeRun(run.header);
  data["machine"] = describeMachine(run.header);
  data["tolerances"] = run.header.tolerances;
  data["libraryPaths"] = Json::array();
  for (const auto& library : run.header.libraries) {
    if (!library.path.empty()) data["libraryPaths"].push_back(Json::array({library.name, library.path}));
  }
}

}  // namespace

std::string pageDataOf(const RecordedRun& run) {
  const Rows rows = inGroups(run.verdicts);
  Json data = packedVerdicts(rows);
  data["records"] = recordsOfFaults(rows);
  addVocabulary(data);
  addOverview(data, run);
  return data.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gpuconform
