#include "src/engine/engine.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/engine/dump.h"
#include "src/engine/inquest.h"
#include "src/engine/recording.h"
#include "src/engine/spreading.h"
#include "src/support/text.h"
#include "src/verdict/needless_skip.h"
#include "src/verdict/out_of_turn.h"

namespace gpuconform {
namespace {

std::string whyAvoided(const KnownFault& fault) {
  return fmt::format("not run, for a known fault: {} ({})", fault.reason, fault.place);
}

// Only the lanes of the shared process give up their operands for others, so large cases stay there.
Venue venueOf(const Subject& subject, const SharedCase& sharedCase, const KnownFault* warning) {
  if (warning != nullptr) return Venue::kOwnProcessForSafety;
  return subject.info.prefersOwnProcess && sharedCase.needsLittleMemory() ? Venue::kOwnProcessForSpeed : Venue::kLane;
}

// A library can crash while it is only asked what it offers.
Reply listVariants(const Subject& subject, const SharedCase& sharedCase, const KnownFault* warning) {
  if (const auto why = whyNotMet(subject.info.traits.needs, sharedCase.anyCase()))
    return {Reply::Outcome::kUnsupported, *why};
  if (const auto& shortfall = sharedCase.shortfall()) return {Reply::Outcome::kSkipped, *shortfall};
  const Manner& manner = subject.manner;
  const Venue venue = venueOf(subject, sharedCase, warning);
  Reply listing = subject.info.hasVariants ? subject.worker->listVariants(subject.info.name, sharedCase.anyCase(),
                                                                          sharedCase.id(), manner, venue)
                                           : Reply{.variants = {{"", subject.info.traits}}};
  // A subject with options answers with the one variant, and completes its name.
  if (!manner.variant.empty() && !subject.info.hasOptions)
    std::erase_if(listing.variants, [&](const VariantInfo& each) { return each.name != manner.variant; });
  if (listing.outcome != Reply::Outcome::kOk || !listing.variants.empty()) return listing;
  return {Reply::Outcome::kUnsupported, manner.variant.empty()
                                            ? "no variant takes the case"
                                            : "no variant " + quote(manner.variant) + " takes the case"};
}

Verdict blankFor(const Subject& subject, const SharedCase& sharedCase) {
  Verdict blank = sharedCase.blank();
  blank.subject = subject.info.name;
  blank.onGpu = subject.worker->usesGpu();
  blank.stresses = subject.manner.stresses;
  return blank;
}

// It comes last, so that no rerun hides it, and no known fault but one of chance. Returns whether it changed the
// verdict.
bool recordLossInCompany(const std::optional<Reply>& loss, const SharedCase& sharedCase, Verdict& verdict) {
  if (!loss || failsTheRun(verdict.status)) return false;
  verdict.cause.reset();
  recordReply(*loss, sharedCase, verdict);
  return true;
}

std::optional<Hindrance> hindranceOf(const Candidate& candidate, const Case& anyCase, const KnownFault* warning) {
  const Subject& subject = candidate.subject;
  const Stresses lacking = subject.manner.stresses.without(subject.worker->stressesFor(candidate.standard.traits));
  if (!lacking.empty()) {
    return {{Status::kUnsupported,
             fmt::format("the subject or its worker does not take the stress {}", fmt::join(lacking.names(), ", "))}};
  }
  if (warning != nullptr && warning->avoids) return {{Status::kSkipped, whyAvoided(*warning)}};
  if (const auto why = whyNotJudged(anyCase, candidate.standard)) return {{Status::kSkipped, *why}};
  return std::nullopt;
}

void skipThoseOutOfTurn(std::vector<Candidate>& candidates, const std::vector<bool>& isInTurn) {
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!isInTurn[i] && !candidates[i].hindrance) candidates[i].hindrance = {Status::kSkipped, std::string(kOutOfTurn)};
  }
}

}  // namespace

Engine::Engine(EngineOptions options)
    : options_(std::move(options)),
      causes_(options_.seed),
      ledger_(options_.knownFaults, options_.strict),
      history_([this](const Subject& subject, const Case& anyCase) {
        SharedCase own(anyCase, options_.seed, 1);
        return runVariants(subject, own, Occasion::kReplay);
      }) {}

std::shared_ptr<SharedCase> Engine::share(const Case& anyCase, int workers) {
  auto fresh = std::make_shared<SharedCase>(anyCase, options_.seed, workers);
  const std::scoped_lock lock(mutex_);
  if (!lastShared_ || lastShared_->blank().caseText != fresh->blank().caseText) lastShared_.swap(fresh);
  return lastShared_;
}

std::vector<Verdict> Engine::test(const Subject& subject, SharedCase& sharedCase) {
  std::vector<Verdict> verdicts = runVariants(subject, sharedCase, Occasion::kTest);
  remember(subject, sharedCase);
  return verdicts;
}

Verdict Engine::test(const Subject& subject, SharedCase& sharedCase, const VariantInfo& variant) {
  const Candidate candidate = candidateFor(subject, sharedCase, variant);
  Series series(sharedCase, {&candidate, 1});
  return runVariant(candidate, sharedCase, series, Occasion::kTest);
}

void Engine::remember(const Subject& subject, const SharedCase& sharedCase) {
  if (sharedCase.storageBytes() <= kLargestBytesToRerun) history_.add(subject, sharedCase.anyCase());
}

// A lookup reads every override.
Thresholds Engine::thresholdsFor(const SubjectInfo& subject) {
  const std::scoped_lock lock(mutex_);
  const auto [found, isNew] = thresholds_.try_emplace({subject.name, subject.op, subject.precision});
  if (isNew) found->second = options_.tolerances.lookup(subject.op, subject.precision, subject.name);
  return found->second;
}

std::vector<Verdict> Engine::runVariants(const Subject& subject, SharedCase& sharedCase, Occasion occasion) {
  const Instant start = std::chrono::steady_clock::now();
  auto lap = [start, counted = Seconds(0)](Seconds ofLaterVerdicts) mutable {
    const Seconds total = std::chrono::steady_clock::now() - start - ofLaterVerdicts;
    return (total - std::exchange(counted, total)).count();
  };
  const Listing listing = list(subject, sharedCase);
  std::vector<Verdict> verdicts;
  if (listing.refusal) verdicts.emplace_back(*listing.refusal).seconds = lap({});
  std::vector<Candidate> candidates;
  for (const VariantInfo& variant : listing.variants) candidates.push_back(candidateFor(subject, sharedCase, variant));
  if (const std::string& text = sharedCase.blank().caseText; options_.turns.contains(text))
    skipThoseOutOfTurn(candidates, variantsInTurn(candidates.size(), options_.turns.at(text), text, options_.seed));
  Series series(sharedCase, candidates);
  for (const Candidate& candidate : candidates) {
    verdicts.push_back(runVariant(candidate, sharedCase, series, occasion));
    verdicts.back().seconds = lap(series.timeAhead());
  }
  return verdicts;
}

Listing Engine::list(const Subject& subject, const SharedCase& sharedCase) {
  const Opening& opening = subject.worker->open();
  const bool isOpen = opening.isReady();
  const KnownFault* warning = ledger_.warningOf(subject, sharedCase.anyCase(), "");
  const bool asks = isOpen && (warning == nullptr || !warning->avoids);
  Reply listing = asks ? listVariants(subject, sharedCase, warning) : Reply{};
  if (asks && listing.outcome == Reply::Outcome::kOk) return {std::move(listing.variants)};
  Verdict verdict = blankFor(subject, sharedCase);
  if (asks) {
    verdict.variant = subject.manner.variant;
    recordReply(listing, sharedCase, verdict);
    FaultLedger::Account account;
    ledger_.apply(subject, sharedCase.anyCase(), verdict, {}, account);
    verdict.rareFaults = ledger_.idsIn(account);
    recordLossInCompany(subject.worker->takeLossInCompany(), sharedCase, verdict);
    addRerunLine(subject, {{subject.info.name}, {sharedCase.anyCase()}}, verdict);
  } else {
    std::tie(verdict.status, verdict.reason) =
        std::pair(Status::kSkipped, isOpen ? whyAvoided(*warning) : opening.reason);
  }
  return {{}, verdict};
}

Candidate Engine::candidateFor(const Subject& subject, const SharedCase& sharedCase, const VariantInfo& variant) {
  const Case& anyCase = sharedCase.anyCase();
  const KnownFault* warning = ledger_.warningOf(subject, anyCase, variant.name);
  Candidate candidate{
      subject, variant.name, {thresholdsFor(subject.info), variant.traits}, venueOf(subject, sharedCase, warning)};
  // Only a replay can excuse such a crash.
  const bool isReplayable = sharedCase.storageBytes() <= kLargestBytesToRerun;
  if (candidate.venue == Venue::kLane && isReplayable && ledger_.mayCrashByChance(subject, anyCase, variant.name))
    candidate.venue = Venue::kLaneAtRisk;
  candidate.hindrance = hindranceOf(candidate, anyCase, warning);
  candidate.remark = variant.remark;
  return candidate;
}

Verdict Engine::runVariant(const Candidate& candidate, SharedCase& sharedCase, Series& series, Occasion occasion) {
  const Subject& subject = candidate.subject;
  Verdict verdict = blankFor(subject, sharedCase);
  verdict.variant = candidate.variant;
  verdict.traits = candidate.standard.traits;
  Sequence sequence{{subject.info.name}, {sharedCase.anyCase()}};
  FaultLedger::Account account{occasion == Occasion::kReplay};
  try {
    const std::optional<Hindrance>& hindrance = candidate.hindrance;
    if (hindrance) std::tie(verdict.status, verdict.reason) = std::tie(hindrance->status, hindrance->reason);
    Runs runs = hindrance ? Runs{} : runRepeatedly(candidate, sharedCase, series, verdict);
    followUp(candidate, sharedCase, runs.trial, account, verdict, sequence);
    if (verdict.status == Status::kKnownFault && runs.otherFailure) {
      // The failure stands meanwhile, so that a lack of memory cannot make a skip of it.
      Verdict known = std::exchange(verdict, *std::move(runs.otherFailure));
      followUp(candidate, sharedCase, runs.otherTrial, account, verdict, sequence);
      if (!failsTheRun(verdict.status)) verdict = std::move(known);
    }
  } catch (const std::bad_alloc&) {
    if (series.isAhead()) throw;  // or the next verdict would take this one's run for its own
    if (!failsTheRun(verdict.status))
      recordReply({Reply::Outcome::kSkipped, "the host ran out of memory"}, sharedCase, verdict);
  }
  for (const std::optional<Reply>& loss : {series.takeLossInCompany(), subject.worker->takeLossInCompany()}) {
    if (!recordLossInCompany(loss, sharedCase, verdict) || candidate.venue != Venue::kLaneAtRisk) continue;
    followUp(candidate, sharedCase, std::nullopt, account, verdict, sequence);
    subject.worker->takeLossInCompany();  // a further one, in the search for its cause, is not the next verdict's
  }
  verdict.rareFaults = ledger_.idsIn(account);
  if (verdict.status == Status::kPass && verdict.reason.empty()) verdict.reason = candidate.remark;
  addRerunLine(subject, sequence, verdict);
  return verdict;
}

void Engine::addRerunLine(const Subject& subject, const Sequence& sequence, Verdict& verdict) const {
  const bool isKnownFault = verdict.status == Status::kKnownFault;
  if (!options_.rerunLine || !(failsTheRun(verdict.status) || isKnownFault || isNeedlessSkip(verdict))) return;
  verdict.rerun = options_.rerunLine(subject, sequence, isKnownFault);
  for (const Case& earlier : std::span(sequence.cases).first(sequence.cases.size() - 1))
    verdict.earlierCases.push_back(caseText(earlier));
}

// Looks a verdict up among the known faults, and gives a failure its dump, its cause and the sequence that repeats it.
void Engine::followUp(const Candidate& candidate, SharedCase& sharedCase, const std::optional<Trial>& trial,
                      FaultLedger::Account& account, Verdict& verdict, Sequence& sequence) {
  const Subject& subject = candidate.subject;
  const Case& anyCase = sharedCase.anyCase();
  const bool mayReplay = !account.isReplay && options_.diagnoses && options_.rerunLine &&
                         sharedCase.storageBytes() <= kLargestBytesToRerun;
  Inquest inquest({options_.diagnoses ? &causes_ : nullptr, mayReplay ? &history_ : nullptr}, candidate, anyCase, trial,
                  verdict, sequence);
  ledger_.apply(subject, anyCase, verdict, inquest.forKnownFaults(), account);
  if (!failsTheRun(verdict.status) || !subject.manner.explainsFailures || account.isReplay) return;

  if (!options_.dumpFolder.empty()) {
    const Trial failure = trial.value_or(Trial{sharedCase.reference(), {}});
    const int device = subject.worker->options().device;
    verdict.details.push_back("dumped to " + dump(options_.dumpFolder, verdict, failure, device));
  }
  inquest.finish();
}

}  // namespace gpuconform
