#include "src/engine/hunt/findings.h"

#include <algorithm>

#include "gpuconform/ops/variant_name.h"
#include "src/engine/hunt/neighbours.h"
#include "src/engine/shrink.h"

namespace gpuconform {
namespace {

constexpr std::size_t kMostFailuresKept = 1000;
constexpr std::size_t kMostPassesKept = 400;

// A subject that is wrong in yet more ways is better mended than described.
constexpr std::size_t kMostFindingsOfVariant = 8;

void count(Finding& finding, const Failure& failure) {
  ++finding.count;
  if (finding.failures.size() < kMostFailuresKept) finding.failures.push_back(failure.attempt);
  if (failure.isExplained) finding.causes.insert(failure.verdict.causeId());
  finding.types.insert(failure.verdict.precision);
  if (failure.verdict.device) finding.devices.insert(*failure.verdict.device);
}

bool isNoSmaller(Case anyCase, Case other) {
  return std::ranges::all_of(sizeKeysOf(anyCase), [&](std::string_view key) {
    return findField(fieldsOf(anyCase), key).size() >= findField(fieldsOf(other), key).size();
  });
}

bool hasEmptySize(Case anyCase) {
  const Fields fields = fieldsOf(anyCase);
  return std::ranges::any_of(sizeKeysOf(anyCase),
                             [&](std::string_view key) { return findField(fields, key).size() == 0; });
}

// Shrinking ends at a local minimum, so the forms of one fault differ in all but what it really needs.
std::vector<Mark> inBoth(std::vector<Mark> needs, const std::vector<Mark>& others) {
  std::erase_if(needs, [&](const Mark& need) { return std::ranges::count(others, need) == 0; });
  return needs;
}

// One key in common, such as beta, may be chance. An option or a stress is too rare for that.
bool areAlike(const std::vector<Mark>& needs, const std::vector<Mark>& others) {
  const std::vector<Mark> shared = inBoth(needs, others);
  return shared.size() == std::min(needs.size(), others.size()) ||
         std::ranges::any_of(shared, [](const Mark& need) { return need.kind != Mark::Kind::kKey; });
}

// The same fault may be named otherwise, or not at all, in another type or on other data.
bool isOneFault(const Finding& finding, const Failure& smallest, const std::vector<Mark>& needs) {
  const bool mayShareCause = finding.causes.contains(smallest.verdict.causeId()) ||
                             finding.smallest.verdict.causeId().empty() || smallest.verdict.causeId().empty();
  if (!failsAlike(finding.smallest.verdict, smallest.verdict) || !mayShareCause) return false;
  if (!needs.empty() && !finding.needs.empty()) return areAlike(needs, finding.needs);
  return needs.empty() && (finding.foretells(smallest.attempt) ||
                           isNoSmaller(finding.smallest.attempt.anyCase, smallest.attempt.anyCase));
}

}  // namespace

bool Finding::foretells(const Attempt& attempt) const {
  if (!needs.empty()) return std::ranges::all_of(needs, [&](const Mark& need) { return need.isOn(attempt); });
  return std::ranges::any_of(forms, [&](const Attempt& form) { return isNoSmaller(attempt.anyCase, form.anyCase); });
}

Findings::Place Findings::placeOf(const Verdict& verdict) {
  return {verdict.subject, verdict.op, VariantName::parse(verdict.variant).base};
}

void Findings::addPass(const SubjectInfo& subject, const Attempt& attempt) {
  if (hasEmptySize(attempt.anyCase)) return;  // it passes whatever the fault
  Sample& sample = passes_[{{subject.name, subject.op, VariantName::parse(attempt.variant).base}, subject.precision}];
  const std::size_t place = dice_.below(++sample.seen);
  if (sample.attempts.size() < kMostPassesKept) {
    sample.attempts.push_back(attempt);
  } else if (place < kMostPassesKept) {
    sample.attempts[place] = attempt;
  }
}

Finding* Findings::explaining(const Failure& failure) {
  std::deque<Finding>& ofVariant = findings_[placeOf(failure.verdict)];
  for (const bool mustFit : {true, ofVariant.size() < kMostFindingsOfVariant}) {
    for (Finding& finding : ofVariant) {
      const bool fits = finding.types.contains(failure.verdict.precision) && finding.foretells(failure.attempt) &&
                        (!failure.isExplained || finding.causes.contains(failure.verdict.causeId()));
      if (failsAlike(finding.smallest.verdict, failure.verdict) && (fits || !mustFit)) return &finding;
    }
  }
  return nullptr;
}

const Finding* Findings::join(const Failure& failure) {
  Finding* finding = explaining(failure);
  if (finding != nullptr) count(*finding, failure);
  return finding;
}

const Finding& Findings::add(const Failure& failure, Failure smallest, Platform platform) {
  std::deque<Finding>& ofVariant = findings_[placeOf(failure.verdict)];
  const std::vector<Mark> needs = needsOf(smallest.attempt, smallest.isSmallest);
  auto finding =
      std::ranges::find_if(ofVariant, [&](const Finding& each) { return isOneFault(each, smallest, needs); });
  if (finding == ofVariant.end())
    finding = ofVariant.insert(finding, {.smallest = smallest, .platform = std::move(platform), .needs = needs});
  finding->forms.push_back(smallest.attempt);
  finding->causes.insert(smallest.verdict.causeId());
  finding->needs = inBoth(finding->needs, needs);
  if (smallest.verdict.caseText.size() < finding->smallest.verdict.caseText.size())
    finding->smallest = std::move(smallest);
  count(*finding, failure);
  return *finding;
}

Findings::Precedents Findings::failuresLike(const SubjectInfo& subject, const Attempt& attempt) const {
  Precedents precedents;
  const auto ofVariant = findings_.find({subject.name, subject.op, VariantName::parse(attempt.variant).base});
  if (ofVariant == findings_.end()) return precedents;
  for (const Finding& finding : ofVariant->second) {
    if (!finding.foretells(attempt)) continue;
    const Status status = finding.smallest.verdict.status;
    precedents.failures += static_cast<double>(finding.count);
    if (status == Status::kCrash || status == Status::kTimeout) precedents.losses += static_cast<double>(finding.count);
  }
  return precedents;
}

std::vector<Mark> Findings::marksOf(const Finding& finding) const {
  std::vector<Attempt> failures = finding.forms;
  failures.insert(failures.end(), finding.failures.begin(), finding.failures.end());
  return sharedMarks(finding.needs, failures, passesBeside(finding));
}

std::vector<const Finding*> Findings::all() const {
  std::vector<const Finding*> listed;
  for (const auto& [place, ofVariant] : findings_) {
    for (const Finding& finding : ofVariant) listed.push_back(&finding);
  }
  return listed;
}

std::vector<Attempt> Findings::passesBeside(const Finding& finding) const {
  std::vector<Attempt> passes;
  for (const Precision type : finding.types) {
    if (const auto sample = passes_.find({placeOf(finding.smallest.verdict), type}); sample != passes_.end())
      passes.insert(passes.end(), sample->second.attempts.begin(), sample->second.attempts.end());
  }
  return passes;
}

}  // namespace gpuconform
