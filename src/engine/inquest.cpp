#include "src/engine/inquest.h"

#include <algorithm>
#include <utility>

#include "src/engine/failure_size.h"

namespace gpuconform {

Inquest::Inquest(Searches searches, const Candidate& candidate, const Case& anyCase, const std::optional<Trial>& trial,
                 Verdict& verdict, Sequence& sequence)
    : left_(searches),
      candidate_(candidate),
      case_(anyCase),
      trial_(trial),
      verdict_(verdict),
      sequence_(sequence),
      namedByCheck_(verdict.cause) {}

FaultLedger::Inquiry Inquest::forKnownFaults() {
  return {[this](const std::vector<std::string>& wanted) { findCause(wanted); },
          [this] { return trial_ ? largestErrorOf(*trial_) : HUGE_VAL; },
          [this](Arithmetic other) {
            return trial_ ? staysWithin(other, *trial_, candidate_.standard) : namedByCheck_.has_value();
          },
          [this] {
            replay(true);
            return causeByReplay_;
          }};
}

void Inquest::finish() {
  diagnose(false);
  replay(false);
}

void Inquest::diagnose(bool insists) {
  CauseSearch* causes = std::exchange(left_.causes, nullptr);
  if (causes == nullptr || namedByCheck_) return;
  if (verdict_.status == Status::kCrash)
    verdict_.cause = causes->findCauseOfCrash(candidate_, verdict_, case_, insists);
  if (verdict_.status == Status::kFail && trial_) verdict_.cause = causes->findCause(candidate_, *trial_, insists);
  if (verdict_.cause) found_.push_back(*verdict_.cause);
}

void Inquest::replay(bool insists) {
  History* history = std::exchange(left_.history, nullptr);
  if (history == nullptr || verdict_.status == Status::kReferenceFault) return;
  sequence_ = history->explain(candidate_.subject, case_, verdict_, insists);
  if (sequence_.isIntermittent) causeByReplay_ = kIntermittent.id;
  if (verdict_.causeId() == kEarlierCase.id) causeByReplay_ = kEarlierCase.id;
  if (namedByCheck_) verdict_.cause = namedByCheck_;
  if (verdict_.cause) found_.push_back(*verdict_.cause);
  // It says less than any other cause, so it is named only for an entry that asks.
  if (sequence_.isIntermittent) found_.push_back(kIntermittent);
}

void Inquest::findCause(const std::vector<std::string>& wanted) {
  if (std::ranges::all_of(wanted, isNamedByChecksAlone)) return;
  const auto isWanted = [&](const Cause& cause) { return std::ranges::count(wanted, cause.id) > 0; };
  diagnose(true);
  if (isWanted(kEarlierCase) || isWanted(kIntermittent)) replay(true);
  if (const auto cause = std::ranges::find_if(found_, isWanted); cause != found_.end()) verdict_.cause = *cause;
}

}  // namespace gpuconform
