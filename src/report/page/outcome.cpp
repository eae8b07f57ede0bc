#include "src/report/page/outcome.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "gpuconform/ops/case.h"
#include "src/report/console.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

using Tone = Outcome::Tone;

std::pair<Tone, const char*> headlineOf(const RecordedRun& run, const Tally& tally) {
  if (tally.total().where(failsTheRun) > 0) return {Tone::kFail, "Failed"};
  if (tally.total().where(wasChecked) == 0) return {Tone::kDoubt, "Nothing was checked"};
  if (!run.exitStatus || (*run.exitStatus != 0 && !gapsOf(tally, run.caveats).empty()))
    return {Tone::kDoubt, "Incomplete"};
  if (*run.exitStatus != 0) return {Tone::kFail, "Failed"};
  if (tally.checkedOnGpu() == 0) return {Tone::kDoubt, "Passed, but no GPU was tested"};
  return {Tone::kPass, "Passed"};
}

std::string summaryOf(const Tally& tally, const Caveats& caveats) {
  std::string text = describeTotals(tally, caveats) + ".";
  if (!tally.kernels().empty()) text += fmt::format(" Distinct kernels: {}.", withCommas(std::ssize(tally.kernels())));
  return text;
}

std::vector<std::string> omissionsOf(const RunHeader& header, const Tally& tally) {
  Names ops = opNames();
  Names precisions = inputTypeNames();
  std::set<std::string> subjects;
  std::set<std::string> checkedSubjects;
  for (const auto& [op, bySubject] : tally.cells()) {
    for (const auto& [subject, byPrecision] : bySubject) {
      subjects.insert(subject);
      for (const auto& [precision, counts] : byPrecision) {
        if (counts.where(wasChecked) == 0) continue;
        std::erase(ops, op);
        std::erase(precisions, nameOf(precision));
        checkedSubjects.insert(subject);
      }
    }
  }
  std::erase_if(subjects, [&](const std::string& subject) { return checkedSubjects.contains(subject); });

  std::vector<std::string> gaps;
  const auto addGap = [&](const char* what, const auto& names) {
    if (!names.empty()) gaps.push_back(fmt::format("{} with no verdict: {}", what, fmt::join(names, ", ")));
  };
  if (!header.selection.empty()) gaps.push_back("Tests outside the selection: " + header.selection);
  addGap("Ops", ops);
  addGap("Precisions", precisions);
  addGap("Subjects", subjects);
  return gaps;
}

std::pair<std::string, std::string> describeDevice(Facts device) {
  const auto take = [&](const char* key) { return device.contains(key) ? device.extract(key).mapped() : ""; };
  const std::string index = take("index");
  std::string text = take("name");
  std::vector<std::string> others;
  for (const auto& [key, value] : device) {
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    others.push_back(fmt::format("{} {}", label, value));
  }
  if (!others.empty()) text += fmt::format("\n({})", fmt::join(others, ", "));
  return {index.empty() ? "GPU" : "Device " + index, text};
}

}  // namespace

Outcome outcomeOf(const RecordedRun& run, const Tally& tally) {
  const auto [tone, title] = headlineOf(run, tally);
  Outcome outcome{tone, title, summaryOf(tally, run.caveats), run.warnings, omissionsOf(run.header, tally)};
  std::ranges::move(gapsOf(tally, run.caveats), std::back_inserter(outcome.warnings));
  if (run.exitStatus.value_or(0) != 0 && tally.total().where(failsTheRun) == 0) {
    outcome.warnings.push_back(fmt::format("The run exited with status {}.", *run.exitStatus));
  }
  return outcome;
}

std::string describeRun(const RunHeader& header) {
  return fmt::format("version {}, {}, seed {}, started {}", header.program,
                     header.tier.empty() ? "own cases" : header.tier + " tier", header.seed, header.started);
}

std::vector<std::pair<std::string, std::string>> describeMachine(const RunHeader& header) {
  std::vector<std::pair<std::string, std::string>> facts;
  for (const Facts& device : header.devices) facts.push_back(describeDevice(device));
  if (header.devices.empty()) facts.emplace_back("GPU", "none in use");
  if (!header.cpu.empty()) facts.emplace_back("CPU", header.cpu);
  if (!header.libraries.empty()) facts.emplace_back("Libraries", describeLibraries(header));
  for (const auto& [name, value] : header.environment) {
    facts.emplace_back("Environment", fmt::format("{}={}", name, value));
  }
  return facts;
}

}  // namespace gpuconform
