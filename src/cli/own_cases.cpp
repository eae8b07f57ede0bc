#include "src/cli/own_cases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fixtures/catalog.h"
#include "fixtures/sweep.h"
#include "gpuconform/ops/case_text.h"
#include "src/inputs/read_case.h"
#include "src/support/text.h"

namespace gpuconform {

namespace {

// What of a case no subject takes: its op and type, or else its features, or else its input family.
std::string obstacleOf(const Case& anyCase, const std::vector<Subject>& subjects) {
  const auto hasType = [&](const Subject& subject) { return subject.takesOpAndType(anyCase); };
  const auto hasFeatures = [&](const Subject& subject) {
    return hasType(subject) && featuresOf(anyCase).without(subject.info.traits.features).empty();
  };
  std::string type = fmt::format("{} {}", opNameOf(anyCase), nameOf(precisionOf(anyCase)));
  if (std::ranges::none_of(subjects, hasType)) return type;
  if (std::ranges::none_of(subjects, hasFeatures))
    return fmt::format("{} with the features {}", type, fmt::join(featuresOf(anyCase).names(), ", "));
  return fmt::format("{} with data={}", type, nameOf(partOf<Op>(anyCase)->data));
}

}  // namespace

OwnCases::OwnCases(const RunOptions& options) {
  std::ranges::transform(options.cases, std::back_inserter(cases_), readCaseFlag);
  std::vector<std::string> notes;
  for (const std::string& file : options.caseFiles) {
    for (Case& anyCase : readCaseFile(file, notes)) {
      lines_.emplace(caseText(anyCase), Line{file});
      cases_.push_back(std::move(anyCase));
    }
  }
  printNotes(notes);
  cases_ = withoutRepeats(inPieces(cases_));
}

void OwnCases::sweep(const std::vector<Subject>& subjects) {
  std::vector<Case> all;
  for (const Case& anyCase : cases_) std::ranges::copy(sweepOf(anyCase, subjects), std::back_inserter(all));
  cases_ = withoutRepeats(std::move(all));
}

void OwnCases::note(const std::vector<Verdict>& verdicts) {
  const auto isDeclined = [](const Verdict& verdict) {
    return verdict.status == Status::kUnsupported && !verdict.hash;
  };
  if (verdicts.empty() || !std::ranges::all_of(verdicts, isDeclined)) return;
  const auto line = lines_.find(verdicts.front().caseText);
  if (line != lines_.end() && workOf(line->first) != Work::kEmptyOutput)
    line->second.declinedBy.insert(verdicts.front().subject);
}

void OwnCases::addCaveats(const Workers& workers, Caveats& caveats) const {
  std::map<std::string, std::pair<Index, std::string>> gaps;  // the count and the first case, by what is wrong
  for (const Case& anyCase : cases_) {
    const auto takes = [&](const Subject& subject) { return subject.takes(anyCase); };
    if (std::ranges::none_of(workers.subjects(), takes)) ++caveats.casesWithoutSubject;
    const auto takers = std::ranges::count_if(workers.offered(), takes);
    const std::string text = caseText(anyCase);
    const auto line = lines_.find(text);
    const bool isOfFile = line != lines_.end();
    if (takers > (isOfFile ? std::ssize(line->second.declinedBy) : 0)) continue;
    const std::string why =
        takers == 0 ? "no subject of any worker takes " + obstacleOf(anyCase, workers.offered())
                    : fmt::format("every subject declines {} {}", opNameOf(anyCase), nameOf(precisionOf(anyCase)));
    const std::string what = fmt::format("{}: {}", isOfFile ? line->second.file : "--case", why);
    ++gaps.try_emplace(what, 0, text).first->second.first;
  }
  for (const auto& [what, gap] : gaps) {
    caveats.gaps.insert(fmt::format("{} in {}, such as '{}'.", what, counted(gap.first, "case"), gap.second));
  }
}

}  // namespace gpuconform
