#include "src/report/comparison_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "src/report/markdown.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

constexpr std::size_t kMostExamples = 3;
constexpr std::size_t kMostNames = 5;

std::string describeCounts(const std::map<Change, Index>& counts, bool (*selects)(Change)) {
  std::vector<std::string> parts;
  for (const auto& [change, count] : counts) {
    if (selects(change)) parts.push_back(fmt::format("{} {}", withCommas(count), nameOf(change)));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

bool isNoChange(Change change) { return !isChange(change); }
bool needsDetail(Change change) { return isChange(change) && change != Change::kNewlyChecked; }
bool needsNoDetail(Change change) { return !needsDetail(change); }

bool hasAny(const SubjectChanges& subject, bool (*selects)(Change)) {
  return std::ranges::any_of(subject.verdicts, [&](const auto& entry) { return selects(entry.first); });
}

std::string headline(const Comparison& comparison) {
  if (!comparison.hasCommonGround) return "NOTHING COMPARED: NEW has no subject and case that OLD checked.";
  const auto totals = comparison.totals();
  const auto subjectsWhere = [&](auto holds) {
    return counted(std::ranges::count_if(comparison.subjects, [&](const auto& entry) { return holds(entry.second); }),
                   "subject");
  };
  const auto hasOtherKernels = [](const auto& entry) { return !entry.second.kernels.empty(); };
  std::string otherRule;
  if (comparison.differsIn(SetUpDifference::Kind::kClass)) otherRule += "; a class changed";
  if (comparison.differsIn(SetUpDifference::Kind::kTolerance)) otherRule += "; the tolerances changed";
  std::string line = "NO CHANGE: " + describeCounts(totals, isNoChange);
  if (comparison.hasRegression()) {
    line = fmt::format("REGRESSION in {}: {}", subjectsWhere([](auto& one) { return hasAny(one, isRegression); }),
                       describeCounts(totals, isRegression));
  } else if (const std::string changes = describeCounts(totals, isChange); !changes.empty()) {
    line = "NO REGRESSION: " + changes;
  } else if (std::ranges::any_of(comparison.subjects, hasOtherKernels)) {
    line = "NO REGRESSION: other kernels ran in " + subjectsWhere([](auto& one) { return !one.kernels.empty(); });
  } else if (totals.contains(Change::kOtherInputs) || totals.contains(Change::kNotSelected) || !otherRule.empty()) {
    line = "NO REGRESSION: " + describeCounts(totals, isNoChange);
  }
  return line + otherRule + (comparison.isNewComplete ? "." : "; NEW is incomplete.");
}

double bitsMoved(const VerdictPair& pair) {
  const bool hasBoth = pair.before != nullptr && pair.after != nullptr && pair.before->bits && pair.after->bits;
  return hasBoth ? std::abs(*pair.after->bits - *pair.before->bits) : 0;
}

/// Verdicts that tell one story, and the one that tells it best.
struct Story {
  Index count = 0;
  VerdictPair example;
};

// The commonest first.
std::vector<Story> storiesIn(const std::vector<VerdictPair>& pairs) {
  std::map<std::tuple<std::string, Status, std::string>, Story> byKind;
  for (const VerdictPair& pair : pairs) {
    const Verdict& verdict = pair.latest();
    Story& story = byKind[{verdict.op, verdict.status, verdict.causeId()}];
    if (++story.count == 1 || bitsMoved(pair) > bitsMoved(story.example)) story.example = pair;
  }
  std::vector<Story> stories;
  for (const auto& [kind, story] : byKind) stories.push_back(story);
  std::ranges::stable_sort(stories, std::greater(), &Story::count);
  return stories;
}

std::string whatHappened(Change change, const VerdictPair& pair) {
  const auto [before, after] = pair;
  if (after == nullptr) return "NEW has no verdict";
  const bool isSameOutput =
      before != nullptr && haveSameOutput(*before, *after) && before->repeats != false && after->repeats != false;
  const std::string judging = isSameOutput ? "; the output is the same, so the judging changed" : "";
  if (change == Change::kFixed) return fmt::format("was {}: {}{}", nameOf(before->status), before->reason, judging);
  if (after->status != Status::kPass) {
    const std::string was = before == nullptr ? "not checked" : std::string(nameOf(before->status));
    return fmt::format("was {}, now {}: {}{}", was, nameOf(after->status), after->reason, judging);
  }
  if (change == Change::kStoppedRepeating) return "two runs now give different bits";
  if (bitsMoved(pair) == 0) return "";
  return fmt::format("keeps {:.1f} bits, was {:.1f}", *after->bits, *before->bits);
}

/// Lays out headings and a list of three levels, for a terminal or in Markdown.
class Writer {
 public:
  explicit Writer(Markup markup) : isMarkdown_(markup == Markup::kMarkdown) {}

  std::string write(const Comparison& comparison) && {
    out_ = (isMarkdown_ ? "## " : "") + headline(comparison) + "\n";
    if (!comparison.warnings.empty()) heading("Warnings");
    for (const std::string& warning : comparison.warnings) item(0, text(warning));
    writeSetUp(comparison.setUp);
    if (comparison.hasCommonGround) writeSubjects(comparison);
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::string text(std::string_view words) const {
    return isMarkdown_ ? markdownText(words) : onOneLine(words);
  }
  [[nodiscard]] std::string code(std::string_view words) const {
    return isMarkdown_ ? markdownCode(words) : onOneLine(words);
  }
  void heading(const std::string& title) { out_ += isMarkdown_ ? "\n### " + title + "\n\n" : "\n" + title + ":\n"; }
  void item(int depth, const std::string& line) {
    out_ += std::string(2 * depth, ' ') + (isMarkdown_ ? "- " : "  ") + line + "\n";
  }

  template <class Range>
  [[nodiscard]] std::string list(const Range& names, std::size_t most = kMostNames) const {
    std::vector<std::string> shown;
    for (const auto& name : names) {
      if (shown.size() < most) shown.push_back(code(name));
    }
    const std::string rest = names.size() > most ? fmt::format(" and {} more", names.size() - most) : "";
    return fmt::format("{}{}", fmt::join(shown, ", "), rest);
  }

  void writeSetUp(const std::vector<SetUpDifference>& differences) {
    heading("Set-up");
    if (differences.empty()) item(0, "the same");
    std::size_t tolerances = 0;
    for (const auto& [kind, what, before, after] : differences) {
      if (kind == SetUpDifference::Kind::kTolerance && ++tolerances > kMostNames) continue;
      item(0, fmt::format("{}: {} -> {}", text(what), code(before), code(after)));
    }
    if (tolerances > kMostNames) item(0, counted(tolerances - kMostNames, "more tolerance"));
  }

  void writeSubjects(const Comparison& comparison) {
    std::map<Change, Index> unchanged;
    std::vector<std::string> unchangedNames;
    for (const bool regressed : {true, false}) {
      for (const auto& [name, subject] : comparison.subjects) {
        if (hasAny(subject, isRegression) != regressed) continue;
        if (hasAny(subject, needsDetail) || !subject.kernels.empty()) {
          writeSubject(name, subject);
        } else {
          unchangedNames.push_back(name);
          subject.addCountsTo(unchanged);
        }
      }
    }
    if (unchangedNames.empty()) return;
    heading("No change in " + counted(std::ssize(unchangedNames), "subject"));
    item(0, list(unchangedNames));
    item(0, describeCounts(unchanged, needsNoDetail));
  }

  void writeSubject(const std::string& name, const SubjectChanges& subject) {
    heading(code(name));
    std::map<Change, Index> counts;
    subject.addCountsTo(counts);
    for (const auto& [change, pairs] : subject.verdicts) {
      if (needsDetail(change)) writeChange(change, pairs);
    }
    writeKernels(subject.kernels);
    if (hasAny(subject, needsNoDetail)) item(0, describeCounts(counts, needsNoDetail));
  }

  void writeChange(Change change, const std::vector<VerdictPair>& pairs) {
    std::set<std::string> variants;
    for (const VerdictPair& pair : pairs) variants.insert((pair.before != nullptr ? pair.before : pair.after)->variant);
    variants.erase("");
    std::string line = fmt::format("{} {}", withCommas(std::ssize(pairs)), nameOf(change));
    if (isMarkdown_ && isRegression(change)) line = "**" + line + "**";
    item(0, variants.empty() ? line : line + ": " + list(variants));
    if (change == Change::kVariantGone || change == Change::kVariantNew) return;

    const std::vector<Story> stories = storiesIn(pairs);
    const std::size_t shown = std::min(stories.size(), isRegression(change) ? kMostExamples : 1);
    for (std::size_t i = 0; i < shown; ++i) writeStory(change, stories[i]);
    if (isRegression(change) && shown < stories.size()) item(1, "and " + counted(stories.size() - shown, "more kind"));
  }

  void writeStory(Change change, const Story& story) {
    const Verdict& verdict = story.example.latest();
    std::string line = (story.count > 1 ? withCommas(story.count) + " like " : "") + code(verdict.caseText);
    if (!verdict.variant.empty()) line += ", variant " + code(verdict.variant);
    if (verdict.device) line += fmt::format(", device {}", *verdict.device);
    item(1, line);
    if (const std::string what = whatHappened(change, story.example); !what.empty()) item(2, text(what));
    if (story.example.after == nullptr) return;
    if (verdict.cause) item(2, "likely cause: " + text(verdict.cause->text));
    if (!verdict.rerun.empty()) item(2, "rerun: " + code(verdict.rerun));
  }

  void writeKernels(const std::map<KernelChange, Index>& kernels) {
    std::vector<std::pair<KernelChange, Index>> changes(kernels.begin(), kernels.end());
    std::ranges::stable_sort(changes, std::greater(), [](const auto& change) { return change.second; });
    changes.resize(std::min(changes.size(), kMostExamples));
    for (const auto& [change, count] : changes) {
      const std::string which = change.variant.empty() ? "default kernel" : "kernel of " + code(change.variant);
      item(0, fmt::format("the {} changed from {} to {} in {}", which, list(change.before, kMostExamples),
                          list(change.after, kMostExamples), counted(count, "verdict")));
    }
    if (kernels.size() > changes.size()) {
      item(0, "and " + counted(kernels.size() - changes.size(), "more change") + " of kernel");
    }
  }

  bool isMarkdown_;
  std::string out_;
};

}  // namespace

std::string describe(const Comparison& comparison, Markup markup) { return Writer(markup).write(comparison); }

}  // namespace gpuconform
