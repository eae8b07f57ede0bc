#include "src/report/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <tuple>

#include "src/verdict/needless_skip.h"
#include "src/verdict/out_of_turn.h"

namespace gpuconform {
namespace {

using Kind = SetUpDifference::Kind;

using Variants = std::map<std::string_view, VariantOutcome>;
using Devices = std::map<std::optional<int>, Variants>;

/// One subject on one case, in both runs.
struct Test {
  Devices before;
  Devices after;
};

/// What one variant did on all cases of one op.
struct Habits {
  bool variedBefore = false;
  bool variesNow = false;
  Index casesThatStoppedRepeating = 0;
  bool hadKnownFault = false;
  bool hasKnownFault = false;
};

template <class Predicate>
bool anyVerdict(const Variants& variants, Predicate holds) {
  return std::ranges::any_of(variants, [&](const auto& variant) { return holds(*variant.second.worst); });
}

bool passes(const Verdict& verdict) { return verdict.status == Status::kPass; }
bool isChecked(const Verdict& verdict) { return wasChecked(verdict.status); }

const VariantOutcome* find(const Variants& variants, std::string_view name) {
  const auto found = variants.find(name);
  return found == variants.end() ? nullptr : &found->second;
}

const VariantOutcome* findChecked(const Variants& variants, std::string_view name) {
  const VariantOutcome* outcome = find(variants, name);
  return outcome != nullptr && isChecked(*outcome->worst) ? outcome : nullptr;
}

bool isGone(const Variants& variants, std::string_view name) {
  const VariantOutcome* outcome = find(variants, name);
  return outcome == nullptr || outcome->worst->status == Status::kUnsupported;
}

// Whether a variant that `now` lacks has failed in the same way: a library may renumber its algorithms.
bool failedUnderAnotherName(const Verdict& failure, const Variants& earlier, const Variants& now) {
  return anyVerdict(earlier, [&](const Verdict& other) {
    return !other.variant.empty() && isGone(now, other.variant) && other.status == failure.status &&
           other.causeId() == failure.causeId();
  });
}

// Calls `function(before, after)` for each device. A run on one device stands against each device of a later run on
// several, and against the first of an earlier one.
template <class Function>
void forEachDevice(const Test& test, Function function) {
  const Variants none;
  const auto isOnOne = [](const Devices& devices) { return devices.contains(std::nullopt); };
  const bool pairsAcross = !test.before.empty() && !test.after.empty() && (isOnOne(test.before) || isOnOne(test.after));
  for (const auto& [device, after] : test.after) {
    const auto before = pairsAcross ? test.before.begin() : test.before.find(device);
    function(before == test.before.end() ? none : before->second, after);
  }
  for (const auto& [device, before] : test.before) {
    if (!pairsAcross && !test.after.contains(device)) function(before, none);
  }
}

std::optional<KernelChange> kernelChange(const Verdict& before, const Verdict& after) {
  const auto namesIn = [](const Verdict& verdict) {
    std::set<std::string> names;
    for (const Trace::Kernel& kernel : verdict.trace.kernels) names.insert(kernel.name);
    return names;
  };
  const std::set<std::string> old = namesIn(before);
  const std::set<std::string> now = namesIn(after);
  if (old.empty() || now.empty() || old == now) return std::nullopt;
  KernelChange change{after.variant, {}, {}};
  std::ranges::set_difference(old, now, std::back_inserter(change.before));
  std::ranges::set_difference(now, old, std::back_inserter(change.after));
  if (change.before.empty() || change.after.empty()) {
    return {{after.variant, {old.begin(), old.end()}, {now.begin(), now.end()}}};
  }
  return change;
}

// As "tf32 with flush_to_zero". Empty where the subject was not asked, since the record then has the defaults.
std::string classOf(const Verdict& verdict) {
  std::vector<std::string> traits = looseningsIn(verdict.traits);
  if (traits.empty() && !isChecked(verdict)) return "";
  if (verdict.traits.arithmetic != Arithmetic::kIeee) traits.erase(traits.begin());
  return fmt::format("{}{}{}", nameOf(verdict.traits.arithmetic), traits.empty() ? "" : " with ",
                     fmt::join(traits, " and "));
}

class Comparer {
 public:
  Comparer(const RecordedRun& before, const RecordedRun& after) : before_(before), after_(after) {
    result_.setUp = compareSetUps(before.header, after.header);
    result_.isNewComplete = after.exitStatus.has_value();
    for (const Verdict& verdict : before.verdicts) testOf(verdict).before[verdict.device][verdict.variant].add(verdict);
    for (const Verdict& verdict : after.verdicts) {
      testOf(verdict).after[verdict.device][verdict.variant].add(verdict);
      newCases_.insert(verdict.caseText);
    }
  }

  Comparison compare() && {
    for (const auto& [key, test] : tests_) {
      forEachDevice(test, [&](const Variants& before, const Variants& after) {
        noteHabits(before, after);
        noteClasses(before, after);
      });
    }
    for (const auto& [what, before, after] : classChanges_)
      result_.setUp.push_back({Kind::kClass, what, before, after});
    warn();
    for (const auto& [key, test] : tests_) {
      forEachDevice(test, [&](const Variants& before, const Variants& after) { compareVariants(before, after); });
    }
    return std::move(result_);
  }

 private:
  using View = std::string_view;

  Test& testOf(const Verdict& verdict) { return tests_[{verdict.subject, verdict.caseText}]; }
  Habits& habitsOf(const Verdict& verdict) { return habits_[{verdict.subject, verdict.variant, verdict.op}]; }

  [[nodiscard]] bool differIn(Kind kind) const { return result_.differsIn(kind); }

  void warn() {
    const auto warnIf = [&](bool condition, const char* warning) {
      if (condition) result_.warnings.emplace_back(warning);
    };
    const auto isOnSeveralDevices = [](const RecordedRun& run) {
      return std::ranges::any_of(run.verdicts, [](const Verdict& verdict) { return verdict.device.has_value(); });
    };
    for (const std::string& warning : before_.warnings) result_.warnings.push_back("OLD: " + warning);
    for (const std::string& warning : after_.warnings) result_.warnings.push_back("NEW: " + warning);
    warnIf(differIn(Kind::kSeed), "The seeds differ, and so do the inputs: outputs cannot be compared bit for bit.");
    warnIf(differIn(Kind::kTolerance), "The tolerances differ: one output may pass in one run and fail in the other.");
    warnIf(differIn(Kind::kClass), "The class of a subject differs: it is held to another rule.");
    warnIf(differIn(Kind::kSelection), "The runs chose different tests: what NEW left out is not compared.");
    warnIf(differIn(Kind::kProgram), "The versions of gpuconform differ: so may the cases, inputs and rules.");
    warnIf(isOnSeveralDevices(before_) && !isOnSeveralDevices(after_),
           "OLD ran on several devices and NEW on one: only the first of OLD's is compared.");
  }

  void noteHabits(const Variants& before, const Variants& after) {
    for (const auto& [name, old] : before) {
      Habits& habits = habitsOf(*old.worst);
      habits.variedBefore |= old.varies;
      habits.hadKnownFault |= old.worst->status == Status::kKnownFault;
    }
    for (const auto& [name, now] : after) {
      Habits& habits = habitsOf(*now.worst);
      habits.variesNow |= now.varies;
      habits.hasKnownFault |= now.worst->status == Status::kKnownFault;
      const VariantOutcome* old = find(before, name);
      if (now.varies && old != nullptr && old->worst->repeats == true) ++habits.casesThatStoppedRepeating;
    }
  }

  void noteClasses(const Variants& before, const Variants& after) {
    for (const auto& [name, outcome] : after) {
      const VariantOutcome* old = find(before, name);
      if (old == nullptr) continue;
      const Verdict& now = *outcome.worst;
      const std::string was = classOf(*old->worst);
      const std::string is = classOf(now);
      if (was == is || was.empty() || is.empty()) continue;
      classChanges_.emplace(fmt::format("class of {} in {} {}", now.subject, now.op, nameOf(now.precision)), was, is);
    }
  }

  Circumstances circumstancesOf(const Verdict& verdict) {
    // Code that varies may repeat by luck. If nothing changed, each case that varies in just one run does so in the new
    // one with a chance of a half, so this many to none happens once in a thousand.
    constexpr Index kBeyondLuck = 10;
    const Habits& habits = habitsOf(verdict);
    return {.sameInputs = before_.header.seed == after_.header.seed,
            .everVaries = habits.variedBefore || habits.variesNow,
            .beganToVary = !habits.variedBefore && habits.casesThatStoppedRepeating >= kBeyondLuck,
            .hasKnownFaultInBoth = habits.hadKnownFault && habits.hasKnownFault};
  }

  void compareVariants(const Variants& before, const Variants& after) {
    if (!after.empty() && anyVerdict(before, isChecked)) result_.hasCommonGround = true;
    for (const auto& [name, old] : before) {
      if (!isChecked(*old.worst)) continue;
      SubjectChanges& subject = result_.subjects[old.worst->subject];
      if (const VariantOutcome* now = findChecked(after, name)) {
        const Change change = changeBetween(old, *now, circumstancesOf(*old.worst));
        subject.verdicts[change].push_back({old.worst, now->worst});
        if (const auto kernels = kernelChange(*old.worst, *now->worst)) ++subject.kernels[*kernels];
      } else {
        const Verdict* excuse = excuseFor(name, after);
        subject.verdicts[changeOnLosing(*old.worst, excuse, after)].push_back({old.worst, excuse});
      }
    }
    for (const auto& [name, now] : after) {
      if (!isChecked(*now.worst) || findChecked(before, name) != nullptr) continue;
      const Change change = changeOnGaining(*now.worst, before, after);
      result_.subjects[now.worst->subject].verdicts[change].push_back({nullptr, now.worst});
    }
  }

  // The verdict that says why a variant was not checked: its own, or the one for the whole subject.
  static const Verdict* excuseFor(View variant, const Variants& variants) {
    for (const View name : {variant, View()}) {
      const VariantOutcome* outcome = find(variants, name);
      if (outcome != nullptr && !isChecked(*outcome->worst)) return outcome->worst;
    }
    return nullptr;
  }

  [[nodiscard]] Change changeOnLosing(const Verdict& old, const Verdict* excuse, const Variants& after) const {
    if (after.empty() && wasLeftOutOnPurpose(old)) return Change::kNotSelected;
    const bool isSkippedByName = excuse != nullptr && excuse->status == Status::kSkipped && !excuse->variant.empty();
    if (isSkippedByName && isWrong(old.status)) return Change::kFailureNotChecked;
    if (isSkippedByName && isNeedlessSkip(*excuse)) return Change::kMissing;
    if (anyVerdict(after, passes)) {
      if (isSkippedByName && isOutOfTurn(*excuse)) return Change::kNotSelected;
      // A failure without a variant is the subject's own, as when it crashed while listing them.
      return isWrong(old.status) && old.variant.empty() ? Change::kFixed : Change::kVariantGone;
    }
    if (isWrong(old.status)) return anyVerdict(after, isChecked) ? Change::kVariantGone : Change::kFailureNotChecked;
    return excuse != nullptr && excuse->status == Status::kUnsupported ? Change::kNewlyUnsupported : Change::kMissing;
  }

  static Change changeOnGaining(const Verdict& now, const Variants& before, const Variants& after) {
    const VariantOutcome* old = find(before, now.variant);
    const bool wasOutOfTurn = old != nullptr && isOutOfTurn(*old->worst);
    if (isWrong(now.status) && !wasOutOfTurn && failedUnderAnotherName(now, before, after))
      return Change::kStillFailing;
    const bool losesTheCase = anyVerdict(before, passes) && !anyVerdict(after, passes);
    if (failsTheRun(now.status) || losesTheCase) return Change::kNewlyFailing;
    return anyVerdict(before, isChecked) && !wasOutOfTurn ? Change::kVariantNew : Change::kNewlyChecked;
  }

  // The seed, the tier and the version decide which cases there are, but not which subjects take them.
  [[nodiscard]] bool wasLeftOutOnPurpose(const Verdict& old) const {
    if (!after_.exitStatus) return false;
    if (before_.header.selection != after_.header.selection) return true;
    const bool casesMayDiffer = differIn(Kind::kSeed) || differIn(Kind::kSelection) || differIn(Kind::kProgram);
    return casesMayDiffer && !newCases_.contains(old.caseText);
  }

  const RecordedRun& before_;
  const RecordedRun& after_;
  std::map<std::pair<View, View>, Test> tests_;            ///< by subject and case
  std::map<std::tuple<View, View, View>, Habits> habits_;  ///< by subject, variant and op
  std::set<View> newCases_;
  std::set<std::tuple<std::string, std::string, std::string>> classChanges_;  ///< of what, from and to
  Comparison result_;
};

}  // namespace

void SubjectChanges::addCountsTo(std::map<Change, Index>& counts) const {
  for (const auto& [change, pairs] : verdicts) counts[change] += std::ssize(pairs);
}

std::map<Change, Index> Comparison::totals() const {
  std::map<Change, Index> counts;
  for (const auto& [name, subject] : subjects) subject.addCountsTo(counts);
  return counts;
}

bool Comparison::hasRegression() const {
  return std::ranges::any_of(totals(), [](const auto& total) { return isRegression(total.first); });
}

bool Comparison::differsIn(Kind kind) const { return std::ranges::count(setUp, kind, &SetUpDifference::kind) > 0; }

Comparison compareRuns(const RecordedRun& before, const RecordedRun& after) {
  return Comparer(before, after).compare();
}

}  // namespace gpuconform
