#include "src/engine/cause_search.h"

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/engine/history.h"
#include "src/inputs/memory_need.h"

namespace gpuconform {
namespace {

constexpr const char* kAlignmentAssumed = "alignment_assumed";
constexpr const char* kStrayAccess = "stray_access";

Names idsOfChecks() {
  return {kStrayWrite.id, kInputChanged.id, "invalid_csr", kNotRepeatable.id, kDeclinedRerun.id, kFailedStart.id};
}

}  // namespace

Names causeIds() {
  Names ids = hypothesisIds();
  std::ranges::copy(idsOfChecks(), std::back_inserter(ids));
  ids.insert(ids.end(), {kAlignmentAssumed, kStrayAccess, kEarlierCase.id, kIntermittent.id});
  return ids;
}

bool isNamedByChecksAlone(std::string_view causeId) { return std::ranges::count(idsOfChecks(), causeId) > 0; }

std::shared_ptr<const Reference> CauseSearch::makeReference(const Case& anyCase) const {
  return gpuconform::makeReference(anyCase, makeInputs(anyCase, seed_));
}

std::optional<Cause> CauseSearch::findCauseOfCrash(const Candidate& candidate, const Verdict& verdict,
                                                   const Case& anyCase, bool insists) {
  Case unfenced = anyCase;
  const Fence fence = std::exchange(partOf<Op>(unfenced)->fence, Fence::kNone);
  if (fence == Fence::kNone) return std::nullopt;
  std::unique_lock lock(mutex_);
  const bool needsProof = insists || !crashingAtFences_.contains(verdict.subject);
  lock.unlock();
  // A crash that comes and goes would vanish without the fence too.
  if (needsProof && candidate.run(*makeReference(anyCase)).outcome != Reply::Outcome::kCrash) return std::nullopt;
  if (candidate.run(*makeReference(unfenced)).outcome != Reply::Outcome::kOk) return std::nullopt;
  lock.lock();
  crashingAtFences_.insert(verdict.subject);
  // A buffer that ends at a page starts wherever its size puts it.
  if (verdict.isMisaligned) return {{kAlignmentAssumed, "a pointer is taken for aligned"}};
  const std::string where = fence == Fence::kEnd ? "past the end" : "before the start";
  return {{kStrayAccess, "an access " + where + " of a buffer: it runs when no unmapped page lies there"}};
}

// A subject's failures mostly share a few causes, so those that it has shown come first. The search through all
// hypotheses stops once it has failed often.
std::optional<Cause> CauseSearch::findCause(const Candidate& candidate, const Trial& failure, bool insists) {
  constexpr int kMostFruitlessSearches = 40;
  std::map<std::string, std::optional<Trial>> trials;
  const Rerun rerun = [&](const Case& other) {
    const auto [found, isNew] = trials.try_emplace(caseText(other));
    const bool isPossible = isNew && isValid(other) && candidate.subject.takes(other);
    if (isPossible && storageBytes(other) <= kLargestBytesToRerun && !whyNotJudged(other, candidate.standard)) {
      const auto reference = makeReference(other);
      const Reply reply = candidate.run(*reference);
      if (reply.outcome == Reply::Outcome::kOk) found->second = candidate.judged(reference, reply.output, true);
    }
    return found->second;
  };
  const SubjectInfo& info = candidate.subject.info;
  std::unique_lock lock(mutex_);
  Diagnoses& all = diagnoses_[{info.name, info.op, info.precision}];
  const Diagnoses past = all;
  lock.unlock();
  std::optional<Cause> cause = past.causesFound.empty() ? std::nullopt : diagnose(failure, rerun, past.causesFound);
  if (!cause && (insists || past.fruitlessSearches < kMostFruitlessSearches)) cause = diagnose(failure, rerun);
  lock.lock();
  if (cause) all.causesFound.insert(cause->id);
  if (!cause) ++all.fruitlessSearches;
  return cause;
}

}  // namespace gpuconform
