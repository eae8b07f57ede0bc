#include "gpuconform/engine/engine.h"

#include <algorithm>

#include "gpuconform/engine/dump.h"
#include "gpuconform/inputs/inputs.h"
#include "gpuconform/inputs/memory_need.h"
#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/text.h"
#include "gpuconform/verdict/structure.h"

namespace gpuconform {
namespace {

// Moving more than this takes seconds.
constexpr double kLargestBytesToRerun = 0x1p30;

// On exact inputs every correct order gives the same bits, so a second pass says little, and a large one is not worth
// it.
bool isWorthRerunning(const SharedCase& sharedCase, Status status) {
  const Case& anyCase = sharedCase.anyCase();
  const bool isExactPass =
      status == Status::kPass && (partOf<SumOp>(anyCase) == nullptr || termsOf(anyCase) == Terms::kExact);
  return sharedCase.storageBytes() <= (isExactPass ? 0x1p23 : kLargestBytesToRerun);
}

// For a reply without an output.
void recordReply(const Reply& reply, Verdict& verdict) {
  constexpr std::array kStatuses = {Status::kPass, Status::kUnsupported, Status::kSkipped,
                                    Status::kFail, Status::kCrash,       Status::kTimeout};
  verdict.status = kStatuses[static_cast<int>(reply.outcome)];
  const auto lines = split(trim(reply.reason), '\n');
  verdict.reason = lines.front();
  verdict.details.assign(lines.begin() + 1, lines.end());
  if (const std::string_view words = trim(reply.lastWords); !words.empty()) {
    verdict.details.emplace_back("the worker's last words:");
    for (const std::string_view line : split(words, '\n')) verdict.details.push_back("  " + std::string(line));
  }
  if (reply.cause == kStrayWrite.id) verdict.cause = kStrayWrite;
  if (reply.cause == "input_changed") verdict.cause = {reply.cause, "a write to an input"};
}

// The output lies in the shared memory, which the next run overwrites.
Trial judged(const std::shared_ptr<const Reference>& reference, const Array& output, const Standard& standard,
             bool keepsValues) {
  Trial trial{reference, judge(*reference, output, standard)};
  Array& values = trial.judgement.values;
  if ((keepsValues || trial.judgement.status != Status::kPass) && values.size() > 0) values = values.clone();
  return trial;
}

bool hasDuplicateColumns(const Case& anyCase) {
  const auto* sparse = partOf<SparseOp>(anyCase);
  return sparse != nullptr && sparse->pattern == Pattern::kDuplicates;
}

}  // namespace

void recordJudgement(const Reference& reference, const Judgement& judgement, Verdict& verdict) {
  verdict.status = judgement.status;
  verdict.reason = judgement.reason;
  verdict.error = judgement.error;
  verdict.threshold = judgement.threshold;
  verdict.bits = judgement.bits;
  verdict.cause = judgement.cause;
  if (judgement.status == Status::kPass) return;
  verdict.details = detailsOf(reference, judgement);
  verdict.map = mapOf(judgement);
}

Reply Engine::Candidate::run(const Reference& reference, InputsId inputs) const {
  return subject.worker->run(subject.info.name, variant, reference.anyCase(), reference.operands(), inputs);
}

std::shared_ptr<const Reference> Engine::makeReference(const Case& anyCase) const {
  return std::make_shared<Reference>(anyCase, makeInputs(anyCase, options_.seed));
}

std::shared_ptr<SharedCase> Engine::share(const Case& anyCase, int workers) {
  auto fresh = std::make_shared<SharedCase>(anyCase, options_.seed, workers);
  const std::scoped_lock lock(mutex_);
  if (!lastShared_ || lastShared_->blank().caseText != fresh->blank().caseText) lastShared_.swap(fresh);
  return lastShared_;
}

std::vector<Verdict> Engine::test(const Subject& subject, SharedCase& sharedCase) {
  const Case& anyCase = sharedCase.anyCase();
  auto lapStart = std::chrono::steady_clock::now();
  const auto lap = [&] {
    const auto now = std::chrono::steady_clock::now();
    return Seconds(now - std::exchange(lapStart, now)).count();
  };
  Verdict blank = sharedCase.blank();
  blank.subject = subject.info.name;
  blank.onGpu = subject.worker->usesGpu();

  Reply listing{.variants = {{"", subject.info.traits}}};
  if (const Opening& opening = subject.worker->open(); opening.state != Opening::State::kReady) {
    listing = {Reply::Outcome::kSkipped, opening.reason};
  } else if (const auto& shortfall = sharedCase.shortfall()) {
    listing = {Reply::Outcome::kSkipped, *shortfall};
  } else if (subject.info.hasVariants) {
    listing = subject.worker->listVariants(subject.info.name, anyCase, sharedCase.id());
  }
  if (listing.outcome == Reply::Outcome::kOk && listing.variants.empty()) {
    listing = {Reply::Outcome::kUnsupported, "no variant takes the case"};
  }

  std::vector<Verdict> verdicts;
  if (listing.outcome != Reply::Outcome::kOk) {
    recordReply(listing, verdicts.emplace_back(blank));
    applyKnownFaults(subject, anyCase, verdicts.back());
    verdicts.back().seconds = lap();
  } else {
    const Thresholds thresholds = options_.tolerances.lookup(blank.op, blank.precision, blank.subject);
    for (const VariantInfo& variant : listing.variants) {
      Verdict& verdict = verdicts.emplace_back(blank);
      verdict.variant = variant.name;
      verdict.traits = variant.traits;
      try {
        examine({subject, variant.name, {thresholds, variant.traits}}, sharedCase, verdict);
      } catch (const std::bad_alloc&) {
        if (!failsTheRun(verdict.status))
          recordReply({Reply::Outcome::kSkipped, "the host ran out of memory"}, verdict);
      }
      verdict.seconds = lap();
    }
  }
  for (Verdict& verdict : verdicts) {
    const bool isFault = failsTheRun(verdict.status) || verdict.status == Status::kKnownFault;
    if (isFault && options_.rerunLine) verdict.rerun = options_.rerunLine(subject, verdict.caseText);
  }
  return verdicts;
}

void Engine::examine(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict) {
  const Case& anyCase = sharedCase.anyCase();
  if (const auto why = whyNotJudged(anyCase, candidate.standard))
    return recordReply({Reply::Outcome::kSkipped, *why}, verdict);
  const std::optional<Trial> trial = runTwice(candidate, sharedCase, verdict);
  const bool isJustAnotherSum =
      trial && verdict.status == Status::kFail && !verdict.cause && std::isfinite(verdict.error.value_or(NAN));
  if (isJustAnotherSum && hasDuplicateColumns(anyCase)) {
    return recordReply({Reply::Outcome::kUnsupported, "duplicate columns are not summed, which nobody promises"},
                       verdict);
  }
  applyKnownFaults(candidate.subject, anyCase, verdict);
  if (!failsTheRun(verdict.status)) return;
  if (!options_.dumpFolder.empty()) {
    const Trial failure = trial.value_or(Trial{sharedCase.reference(), {}});
    const int device = candidate.subject.worker->options().device;
    verdict.details.push_back("dumped to " + dump(options_.dumpFolder, verdict, failure, device));
  }
  if (!options_.diagnoses || verdict.cause) return;
  if (verdict.status == Status::kCrash) verdict.cause = findCauseOfCrash(candidate, verdict, anyCase);
  if (verdict.status == Status::kFail && trial) verdict.cause = findCause(candidate, *trial);
}

// Returns the run that the verdict speaks of, if that has an output.
std::optional<Trial> Engine::runTwice(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict) {
  const std::shared_ptr<const Reference> reference = sharedCase.reference();
  const Reply first = candidate.run(*reference, sharedCase.id());
  verdict.trace = first.trace;
  if (first.outcome != Reply::Outcome::kOk) {
    recordReply(first, verdict);
    return std::nullopt;
  }
  verdict.hash = fingerprint(first.output);
  Trial trial = judged(reference, first.output, candidate.standard, false);
  recordJudgement(*reference, trial.judgement, verdict);
  if (!isWorthRerunning(sharedCase, verdict.status)) return trial;

  const Reply second = candidate.run(*reference, sharedCase.id());
  verdict.repeats = second.outcome == Reply::Outcome::kOk && fingerprint(second.output) == verdict.hash;
  if (verdict.status != Status::kPass) {
    const std::string remark = *verdict.repeats ? "the same on a rerun" : "different on a rerun";
    if (trial.judgement.isBad.empty()) verdict.details.push_back(remark);
    if (!trial.judgement.isBad.empty()) verdict.details.back() += "; " + remark;
    return trial;
  }
  if (*verdict.repeats) return trial;
  if (second.outcome != Reply::Outcome::kOk) {
    recordReply(second, verdict);
    verdict.details.emplace_back("the first run passed; this is the second");
    return std::nullopt;
  }

  trial = judged(reference, second.output, candidate.standard, true);
  if (trial.judgement.status != Status::kPass) {
    recordJudgement(*reference, trial.judgement, verdict);
    verdict.details.emplace_back("the first run passed; this is the second");
  } else if (candidate.standard.traits.repeatable) {
    verdict.status = Status::kFail;
    verdict.reason = "two runs gave different bits, though the subject promises the same; both are within bounds";
    verdict.cause = {"not_repeatable", "an order of operations that varies, as with atomics or a race"};
  }
  return trial;
}

std::optional<Cause> Engine::findCauseOfCrash(const Candidate& candidate, const Verdict& verdict, Case anyCase) const {
  const Fence fence = std::exchange(partOf<Op>(anyCase)->fence, Fence::kNone);
  if (fence == Fence::kNone || candidate.run(*makeReference(anyCase)).outcome != Reply::Outcome::kOk)
    return std::nullopt;
  // A buffer that ends at a page starts wherever its size puts it.
  if (verdict.reason.find("isaligned") != std::string::npos)
    return {{"alignment_assumed", "a pointer is taken for aligned"}};
  const std::string where = fence == Fence::kEnd ? "past the end" : "before the start";
  return {{"stray_access", "an access " + where + " of a buffer: it runs when no unmapped page lies there"}};
}

// A subject's failures mostly share a few causes, so those that it has shown come first. The search through all
// hypotheses stops once it has failed often.
std::optional<Cause> Engine::findCause(const Candidate& candidate, const Trial& failure) {
  constexpr int kMostFruitlessSearches = 40;
  std::map<std::string, std::optional<Trial>> trials;
  const Rerun rerun = [&](const Case& other) {
    const auto [found, isNew] = trials.try_emplace(caseText(other));
    if (isNew && storageBytes(other) <= kLargestBytesToRerun && !whyNotJudged(other, candidate.standard)) {
      const auto reference = makeReference(other);
      const Reply reply = candidate.run(*reference);
      if (reply.outcome == Reply::Outcome::kOk)
        found->second = judged(reference, reply.output, candidate.standard, true);
    }
    return found->second;
  };
  const SubjectInfo& info = candidate.subject.info;
  std::unique_lock lock(mutex_);
  Diagnoses& all = diagnoses_[{info.name, info.op, info.precision}];
  const Diagnoses past = all;
  lock.unlock();
  std::optional<Cause> cause = past.causesFound.empty() ? std::nullopt : diagnose(failure, rerun, past.causesFound);
  if (!cause && past.fruitlessSearches < kMostFruitlessSearches) cause = diagnose(failure, rerun);
  lock.lock();
  if (cause) all.causesFound.insert(cause->id);
  if (!cause) ++all.fruitlessSearches;
  return cause;
}

void Engine::applyKnownFaults(const Subject& subject, const Case& anyCase, Verdict& verdict) {
  if (!wasChecked(verdict.status)) return;
  const Opening& opening = subject.worker->open();
  Platform platform{opening.device.contains("name") ? opening.device.at("name") : "", {}};
  for (const Library& library : opening.libraries) platform.versions[lowercase(library.name)] = library.version;
  const KnownFault* matched = nullptr;
  for (const KnownFault& fault : options_.knownFaults) {
    if (!fault.covers(anyCase, verdict, platform)) continue;
    // An entry on wrong values must not hide a stray write as well.
    const bool shows =
        std::ranges::count(fault.statuses, verdict.status) > 0 && fault.cause == verdict.cause.value_or(Cause{}).id;
    const std::scoped_lock lock(mutex_);
    stillFails_[&fault] = stillFails_[&fault] || shows;
    if (shows) matched = &fault;
  }
  if (matched == nullptr) return;
  const std::string text = matched->reason + " (" + matched->place + ")";
  if (options_.strict) return verdict.details.push_back("a known fault: " + text);
  verdict.details.insert(verdict.details.begin(), std::exchange(verdict.reason, text));
  verdict.status = Status::kKnownFault;
}

std::vector<KnownFault> Engine::staleKnownFaults() const {
  const std::scoped_lock lock(mutex_);
  std::vector<KnownFault> stale;
  for (const auto& [fault, stillFails] : stillFails_) {
    if (!stillFails) stale.push_back(*fault);
  }
  return stale;
}

}  // namespace gpuconform
