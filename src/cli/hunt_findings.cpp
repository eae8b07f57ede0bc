#include "src/cli/hunt_findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/op.h"
#include "gpuconform/ops/variant_name.h"
#include "src/engine/hunt/fault_entry.h"
#include "src/report/console.h"
#include "src/report/records.h"
#include "src/support/text.h"
#include "src/support/text_file.h"

namespace gpuconform {
namespace {

std::string describeMarks(const std::vector<Mark>& marks, const Finding& finding, const std::vector<Attempt>& passes) {
  if (passes.empty()) return "the variant has passed nothing";
  if (marks.empty()) return "nothing sets these failures apart yet; a longer hunt may tell";
  std::vector<std::string> texts(marks.size());
  std::ranges::transform(marks, texts.begin(), &Mark::text);
  const auto hasAll = [&](const Attempt& attempt) {
    return std::ranges::all_of(marks, [&](const Mark& mark) { return mark.isOn(attempt); });
  };
  return fmt::format("only with {0}: {1} of {1}, against {2} of {3} that passed", fmt::join(texts, " and "),
                     withCommas(std::ssize(finding.failures)), withCommas(std::ranges::count_if(passes, hasAll)),
                     withCommas(std::ssize(passes)));
}

std::string asComment(std::string_view text) { return "# " + onOneLine(text) + "\n"; }

}  // namespace

std::string headlineOf(const Finding& finding) {
  Verdict shown = finding.smallest.verdict;
  if (!shown.variant.empty()) shown.subject += " " + VariantName::parse(shown.variant).base;
  Names types;
  for (const Precision type : finding.types) types.push_back(nameOf(type));
  shown.op += fmt::format(" in {}", fmt::join(types, ", "));
  return describeFinding({finding.count, shown, finding.devices});
}

std::string describeFindings(const Findings& findings) {
  std::string text;
  for (int number = 0; const Finding* finding : findings.all()) {
    const std::vector<Attempt> passes = findings.passesBeside(*finding);
    const std::vector<Mark> marks = findings.marksOf(*finding);
    const Verdict& verdict = finding->smallest.verdict;
    text += fmt::format("\nFinding {}, {}: {}\n  {}\n  smallest failing case: {}\n{}", ++number,
                        counted(finding->count, "failure"), headlineOf(*finding),
                        describeMarks(marks, *finding, passes), verdict.caseText, describe(verdict));
    if (const std::string entry = faultEntryOf(*finding, marks); !entry.empty()) {
      text += fmt::format("  if the fault is not yours to fix, this entry for --known-faults excuses {}:\n{}",
                          marks.empty() ? "that one case" : "it", entry);
    }
  }
  return printable(text);
}

void writeFoundCases(const Hunt& hunt, const std::filesystem::path& folder) {
  std::string text =
      "# The smallest case of each finding. Its rerun line adds the variant and the stresses that it needs.\n";
  const auto add = [&](const std::string& headline, const Verdict& verdict) {
    text += "\n" + asComment(headline) + asComment("rerun: " + verdict.rerun);
    for (const std::string& earlier : verdict.earlierCases) text += earlier + "\n";
    text += verdict.caseText + "\n";
  };
  for (const Finding* finding : hunt.findings.all()) add(headlineOf(*finding), finding->smallest.verdict);
  for (const auto& [hunter, failure] : hunt.unreduced) add("not shrunk yet", failure.verdict);
  replaceFile(folder / kFoundCasesFile, text);
}

void writeFoundFaults(const Findings& findings, const std::filesystem::path& folder) {
  std::string entries;
  for (const Finding* finding : findings.all()) entries += "\n" + faultEntryOf(*finding, findings.marksOf(*finding));
  replaceFile(folder / kFoundFaultsFile, "version: 1\nfaults:" + (trim(entries).empty() ? " []\n" : entries));
}

}  // namespace gpuconform
