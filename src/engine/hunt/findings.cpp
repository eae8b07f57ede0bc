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

std::string causeOf(const Failure& failure) { return failure.verdict.cause.value_or(Cause{}).id; }

void count(Finding& finding, const Failure& failure) {
  ++finding.count;
  if (finding.failures.size() < kMostFailuresKept) finding.failures.push_back(failure.attempt);
  if (failure.isExplained) finding.causes.insert(causeOf(failure));
  finding.types.insert(failure.verdict.precision);
  if (failure.verdict.device) finding.devices.insert(*failure.verdict.device);
}

// A fault that needs a number off its default seldom needs that very number, and most show on many input families.
bool hasSetting(Case anyCase, Case smallest, std::string_view key) {
  if (key == "data" || key == "bits") return true;
  Case defaults = defaultsLike(anyCase);
  const Field own = findField(fieldsOf(anyCase), key);
  const Field needed = findField(fieldsOf(smallest), key);
  if (std::holds_alternative<Choice>(own.member)) return own.text() == needed.text();
  if (std::ranges::count(sizeKeysOf(anyCase), key) > 0) return own.size() >= needed.size();
  return own.text() != own.impliedText().value_or(findField(fieldsOf(defaults), key).text());
}

bool hasAllOf(const Attempt& attempt, const Attempt& least) {
  const VariantName variant = VariantName::parse(attempt.variant);
  return least.stresses.without(attempt.stresses).without({Stress::kLoad}).empty() &&
         std::ranges::all_of(VariantName::parse(least.variant).options,
                             [&](const auto& option) { return variant.valueOf(option.first).has_value(); }) &&
         std::ranges::all_of(settingsOf(least.anyCase), [&](const Mark& setting) {
           return hasSetting(attempt.anyCase, least.anyCase, setting.name);
         });
}

// A fault that shows on a share of the elements shrinks to sizes by chance. What else it needs tells it better.
bool needsTheSame(const Attempt& one, const Attempt& other) {
  const auto namesOfNeeds = [](const Attempt& attempt) {
    std::set<std::string> names;
    for (const Mark& mark : needsOf(attempt)) names.insert(mark.kind == Mark::Kind::kKey ? mark.text() : mark.name);
    return names;
  };
  return !needsOf(one).empty() && namesOfNeeds(one) == namesOfNeeds(other);
}

}  // namespace

bool Finding::foretells(const Attempt& attempt) const {
  return std::ranges::any_of(forms, [&](const Attempt& form) { return hasAllOf(attempt, form); });
}

Findings::Place Findings::placeOf(const Verdict& verdict) {
  return {verdict.subject, verdict.op, VariantName::parse(verdict.variant).base};
}

void Findings::addPass(const SubjectInfo& subject, const Attempt& attempt) {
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
      const bool fits =
          (!failure.isExplained || finding.causes.contains(causeOf(failure))) && finding.foretells(failure.attempt);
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
  // The same fault may be named otherwise, or not at all, in another type or on other data.
  const auto isSame = [&](const Finding& other) {
    return failsAlike(other.smallest.verdict, smallest.verdict) &&
           (other.causes.contains(causeOf(smallest)) || causeOf(other.smallest).empty() || causeOf(smallest).empty()) &&
           (other.foretells(smallest.attempt) || hasAllOf(other.smallest.attempt, smallest.attempt) ||
            needsTheSame(other.smallest.attempt, smallest.attempt));
  };
  auto finding = std::ranges::find_if(ofVariant, isSame);
  if (finding == ofVariant.end()) finding = ofVariant.insert(finding, {smallest, std::move(platform)});
  finding->forms.push_back(smallest.attempt);
  finding->causes.insert(causeOf(smallest));
  if (hasAllOf(finding->smallest.attempt, smallest.attempt)) finding->smallest = std::move(smallest);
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
  return sharedMarks(finding.smallest.attempt, failures, passesBeside(finding));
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
