#include "src/engine/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/engine/cause_search.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

constexpr std::size_t kMostVisits = 64;
constexpr int kMostFruitfulSearches = 20;

// As many as the console shows of a finding; but a hang costs a whole timeout.
int mostFruitlessSearches(Status status) { return status == Status::kTimeout ? 1 : 5; }

std::string describeEarlier(Sequence sequence, const std::string& subject) {
  sequence.cases.pop_back();
  sequence.subjects.erase(subject);
  std::string text = sequence.cases.empty() ? "another subject on the same case" : "a case before it";
  if (sequence.cases.size() == 1) text += ", " + quote(caseText(sequence.cases.front()));
  if (sequence.cases.size() > 1) text = fmt::format("{} cases before it", sequence.cases.size());
  return sequence.subjects.empty() ? text : fmt::format("{}, run by {}", text, fmt::join(sequence.subjects, ", "));
}

bool failInOneWay(const Verdict& first, const Verdict& second) {
  const auto checkOf = [](const Verdict& each) { return isNamedByChecksAlone(each.causeId()) ? each.causeId() : ""; };
  return first.status == second.status && checkOf(first) == checkOf(second);
}

}  // namespace

/// Runs one failure again, each time in a process of its own. The worker that failed keeps its state.
class History::Replay {
 public:
  Replay(const Test& test, const Subject& subject, const Case& anyCase, const Verdict& failure)
      : test_(test), subject_(subject), case_(anyCase), failure_(failure) {}

  [[nodiscard]] Sequence sequenceAfter(const Visits& earlier) const {
    Sequence sequence{{subject_.info.name}, {}};
    std::set<std::string> texts = {failure_.caseText};
    for (const Visit& visit : earlier) {
      sequence.subjects.insert(visit.subject);
      if (texts.insert(caseText(visit.anyCase)).second) sequence.cases.push_back(visit.anyCase);
    }
    sequence.cases.push_back(case_);
    return sequence;
  }

  [[nodiscard]] Visits lastOfSubject(const Visits& visits) const {
    const auto last = std::ranges::find(visits.rbegin(), visits.rend(), subject_.info.name, &Visit::subject);
    return {last == visits.rend() ? visits.back() : *last};
  }

  // A case may have a lasting known fault beside the failure.
  [[nodiscard]] bool passesAlone() {
    const Status status = statusAfter({});
    return status == Status::kPass || status == Status::kKnownFault;
  }

  /// Why the tries so far name no cause. Empty if they do.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

  // The fewest visits that it finds to bring the failure back; none if it finds none.
  [[nodiscard]] Visits culpritsAmong(const Visits& visits, int confirmations) {
    Visits culprits = lastOfSubject(visits);
    if (!failsAfter(culprits)) {
      if (!failsAfter(visits)) return {};
      culprits = narrowed(visits);
    }
    for (int round = 0; round < confirmations; ++round) {
      if (!passesAlone() || !failsAfter(culprits)) return {};
    }
    return culprits;
  }

 private:
  [[nodiscard]] bool failsAfter(const Visits& earlier) { return failsTheRun(statusAfter(earlier)); }

  [[nodiscard]] Visits narrowed(const Visits& culprits) {
    if (culprits.size() == 1) return culprits;
    const auto middle = culprits.begin() + std::ssize(culprits) / 2;
    for (const Visits& half : {Visits(middle, culprits.end()), Visits(culprits.begin(), middle)}) {
      if (failsAfter(half)) return narrowed(half);
    }
    return culprits;
  }

  [[nodiscard]] Status statusAfter(const Visits& earlier) {
    const std::optional<Verdict> again = verdictAfter(earlier);
    // An output that is right but for its way with duplicate columns.
    if (again && again->status == Status::kUnsupported && again->hash) return Status::kPass;
    if (!again || !wasChecked(again->status)) {
      doubt_ = "a fresh worker could not run it";
      return Status::kSkipped;
    }
    if (failsTheRun(again->status) && !failInOneWay(*again, failure_))
      doubt_ = "in a fresh worker, it failed in another way: " + again->reason;
    return again->status;
  }

  // In the order of a run with those subjects and cases.
  [[nodiscard]] std::optional<Verdict> verdictAfter(const Visits& earlier) const try {
    const Sequence sequence = sequenceAfter(earlier);
    OwnWorker fresh(subject_.worker->command(), subject_.worker->options());
    for (const Case& anyCase : sequence.cases) {
      for (const SubjectInfo& info : fresh.client.subjects()) {
        const Subject subject{info, &fresh.client, subject_.manner};
        if (!sequence.subjects.contains(info.name) || !subject.takes(anyCase)) continue;
        const std::vector<Verdict> verdicts = test_(subject, anyCase);
        if (&anyCase != &sequence.cases.back() || info.name != failure_.subject) continue;
        const auto same = std::ranges::find(verdicts, failure_.variant, &Verdict::variant);
        return same == verdicts.end() ? std::nullopt : std::optional(*same);
      }
    }
    return std::nullopt;
  } catch (const WorkerLost&) {
    return std::nullopt;  // some workers cannot run twice at once
  }

  const Test& test_;
  const Subject& subject_;
  const Case& case_;
  const Verdict& failure_;
  std::string doubt_;
};

void History::add(const Subject& subject, const Case& anyCase) {
  const std::scoped_lock lock(mutex_);
  Visits& visits = visits_[subject.worker];
  // The first visit stays, since what is set up once is set up then.
  if (visits.size() == kMostVisits) visits.erase(visits.begin() + 1);
  visits.push_back({subject.info.name, anyCase});
}

Sequence History::explain(const Subject& subject, const Case& anyCase, Verdict& failure, bool insists) {
  std::unique_lock lock(mutex_);
  const Visits visits = visits_[subject.worker];
  Searches& all = searches_[{failure.subject, failure.op, failure.status, failure.causeId()}];
  const Searches past = all;
  lock.unlock();

  Replay replay(test_, subject, anyCase, failure);
  if (visits.empty() && !insists) return replay.sequenceAfter({});
  if (!insists && (past.fruitless >= mostFruitlessSearches(failure.status) || past.fruitful >= kMostFruitfulSearches)) {
    if (past.fruitful == 0) return replay.sequenceAfter({});
    failure.details.emplace_back("failures like it depend on the case before them; this one was not tried alone");
    return replay.sequenceAfter(replay.lastOfSubject(visits));
  }

  const bool passesAlone = replay.passesAlone();
  // A race passes alone and fails after another case by chance, in at most one round of four.
  const int confirmations = past.fruitful == 0 ? 5 : 1;
  const Visits culprits = passesAlone && !visits.empty() ? replay.culpritsAmong(visits, confirmations) : Visits{};
  Sequence sequence = replay.sequenceAfter(culprits);
  if (!replay.doubt().empty()) {
    failure.details.push_back(replay.doubt());
  } else if (!culprits.empty()) {
    failure.details.push_back(fmt::format("it depends on {}: alone in a fresh worker, it passes",
                                          describeEarlier(sequence, failure.subject)));
    failure.cause = kEarlierCase;
  } else if (passesAlone) {
    sequence.isIntermittent = true;
    failure.details.emplace_back("it passed in a fresh worker, so it depends on chance or on what ran long before");
  }
  lock.lock();
  ++(culprits.empty() ? all.fruitless : all.fruitful);
  return sequence;
}

}  // namespace gpuconform
