#include "src/engine/repeated_runs.h"

#include "src/engine/cause_search.h"
#include "src/engine/duplicates.h"
#include "src/engine/recording.h"
#include "src/verdict/needless_skip.h"

namespace gpuconform {
namespace {

constexpr int kRunsUnderLoad = 32;

bool isWorthRerunning(const SharedCase& sharedCase, Status status) {
  const Case& anyCase = sharedCase.anyCase();
  const bool isExactPass = status == Status::kPass && oracleOf(anyCase).isExact(anyCase);
  return sharedCase.storageBytes() <= (isExactPass ? kLargestBytesAlwaysRerun : kLargestBytesToRerun);
}

// Returns whether the output is wrong only in how it treats duplicate columns, and if so says it in the verdict.
bool excuseDuplicates(const Candidate& candidate, const Trial& trial, const Array& output, Verdict& verdict) {
  if (trial.judgement.status != Status::kFail) return false;
  const auto way = otherWayWithDuplicates(*trial.reference, output, candidate.standard);
  if (!way) return false;
  verdict.status = Status::kUnsupported;
  verdict.reason = *way;
  return true;
}

// In a type without spare bits for poison, only another fill tells a right result from an element that was left alone.
std::optional<std::vector<Array>> refilledIfInDoubt(const Reference& reference, const Array& values) {
  if (formatOf(reference.output().precision).hasSparePoison() || values.countPoison(0, values.size()) == 0)
    return std::nullopt;
  if (reference.output().isRead()) return std::nullopt;
  Array zero(values.precision(), Layout::rowMajor({1}));
  zero.set(0, 0);
  std::vector<Array> operands = reference.operands();
  Array& output = operands[outputIndexOf(operandsOf(reference.anyCase()))];
  output = output.clone();
  copyElements(zero.viewedAs(Layout{output.layout().shape, Indices(output.layout().rank())}), output);
  return operands;
}

// Without spare bits for poison, even a pass needs its values.
Trial judgedOnce(const Candidate& candidate, SharedCase& sharedCase, const Reply& reply) {
  JudgedOutputs& judged = sharedCase.judgedOutputs();
  if (std::optional<Trial> known = judged.find(reply.hash, candidate.standard)) return *std::move(known);
  Trial trial = candidate.judged(sharedCase.reference(), reply.output, false);
  if (formatOf(reply.output.precision()).hasSparePoison()) judged.add(reply.hash, candidate.standard, trial);
  return trial;
}

// For a rerun without an output. `whichRun` is a line for the details.
void recordLostRerun(const Reply& second, const std::string& whichRun, const SharedCase& sharedCase, Verdict& verdict) {
  // Another job may have taken the memory since. The first output has been checked all the same.
  if (second.outcome == Reply::Outcome::kSkipped && !sharedCase.needsLittleMemory()) {
    verdict.repeats.reset();
    verdict.reason = "there was too little memory for a second run";
    return;
  }
  recordReply(second, sharedCase, verdict);
  verdict.details.push_back(whichRun);
  if (wasChecked(verdict.status)) return;
  verdict.status = Status::kFail;
  verdict.reason = "the subject declines a case that it has just run: " + verdict.reason;
  verdict.cause = kDeclinedRerun;
}

// Changes a passing verdict if a rerun with other bits, or with none, fails. Returns its output as judged.
std::optional<Trial> judgeRerun(const Candidate& candidate, SharedCase& sharedCase, const Reply& second,
                                const std::string& whichRun, Verdict& verdict) {
  if (second.outcome != Reply::Outcome::kOk) {
    recordLostRerun(second, whichRun, sharedCase, verdict);
    return std::nullopt;
  }
  Trial trial = candidate.judged(sharedCase.reference(), second.output, true);
  if (trial.judgement.status != Status::kPass) {
    recordJudgement(*trial.reference, trial.judgement, verdict);
    verdict.details.push_back(whichRun);
  }
  return trial;
}

bool repeats(const Reply& second, const Verdict& verdict) {
  return second.outcome == Reply::Outcome::kOk && second.hash == verdict.hash;
}

// Returns the run that the verdict then speaks of.
std::optional<Trial> rerunAfterPass(const Candidate& candidate, SharedCase& sharedCase, Series& series, int run,
                                    Trial passed, const std::optional<std::vector<Array>>& refilled, Verdict& verdict) {
  const Reply second = refilled ? candidate.runOn(sharedCase.anyCase(), *refilled, 0, RunRole::kRerun)
                                : series.runAgain(candidate, verdict.hash.value());
  verdict.repeats = repeats(second, verdict);
  if (*verdict.repeats) return passed;
  const std::string whichRun = "the first run passed; this is " +
                               (run == 2 ? "the second" : "run " + std::to_string(run)) +
                               (refilled ? ", on an output that held zeros" : "");
  std::optional<Trial> trial = judgeRerun(candidate, sharedCase, second, whichRun, verdict);
  if (!trial) return std::nullopt;
  const Judgement& judgement = trial->judgement;
  if (refilled && judgement.status != Status::kPass && judgement.shown && judgement.values[*judgement.shown] == 0)
    verdict.cause = kNeverWritten;
  if (judgement.status == Status::kPass && candidate.standard.traits.repeatable) {
    verdict.status = Status::kFail;
    verdict.reason = "two runs gave different bits, though the subject promises the same; both are within bounds";
    verdict.cause = kNotRepeatable;
  }
  return trial;
}

// `unjudged` is the verdict as it was before the first output failed.
Runs rerunAfterFailure(const Candidate& candidate, SharedCase& sharedCase, Series& series, Trial failed,
                       Verdict unjudged, Verdict& verdict) {
  const Reply second = series.runAgain(candidate, verdict.hash.value());
  verdict.repeats = unjudged.repeats = repeats(second, verdict);
  const std::string remark = *verdict.repeats ? "the same on a rerun" : "different on a rerun";
  if (failed.judgement.isBad.empty()) verdict.details.push_back(remark);
  if (!failed.judgement.isBad.empty()) verdict.details.back() += "; " + remark;
  if (*verdict.repeats) return {std::move(failed)};
  std::optional<Trial> other =
      judgeRerun(candidate, sharedCase, second, "the first run showed a known fault; this is the second", unjudged);
  if (!failsTheRun(unjudged.status)) return {std::move(failed)};
  return {std::move(failed), std::move(unjudged), std::move(other)};
}

}  // namespace

Runs runRepeatedly(const Candidate& candidate, SharedCase& sharedCase, Series& series, Verdict& verdict) {
  const std::shared_ptr<const Reference> reference = sharedCase.reference();
  const Reply first = series.runFirst(candidate);
  verdict.trace = first.trace;
  if (first.outcome != Reply::Outcome::kOk) {
    recordReply(first, sharedCase, verdict);
    return {};
  }
  verdict.hash = first.hash;
  Trial trial = judgedOnce(candidate, sharedCase, first);
  if (excuseDuplicates(candidate, trial, first.output, verdict)) return {};
  Verdict unjudged = verdict;
  recordJudgement(*reference, trial.judgement, verdict);
  const auto refilled =
      verdict.status == Status::kPass ? refilledIfInDoubt(*reference, trial.judgement.values) : std::nullopt;
  if (!wasChecked(verdict.status) || (!refilled && !isWorthRerunning(sharedCase, verdict.status)))
    return {std::move(trial)};
  if (verdict.status != Status::kPass)
    return rerunAfterFailure(candidate, sharedCase, series, std::move(trial), std::move(unjudged), verdict);

  std::optional<Trial> last = rerunAfterPass(candidate, sharedCase, series, 2, std::move(trial), refilled, verdict);
  const int runs = candidate.subject.manner.stresses.has(Stress::kLoad) ? kRunsUnderLoad : 2;
  for (int run = 3; run <= runs && last && verdict.status == Status::kPass; ++run) {
    const bool hasRepeated = verdict.repeats.value_or(true);
    last = rerunAfterPass(candidate, sharedCase, series, run, *std::move(last), {}, verdict);
    if (!hasRepeated) verdict.repeats = false;
  }
  return {std::move(last)};
}

}  // namespace gpuconform
