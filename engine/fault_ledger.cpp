#include "gpuconform/engine/fault_ledger.h"

#include <algorithm>

#include "gpuconform/ops/text.h"

namespace gpuconform {

void FaultLedger::apply(const Subject& subject, const Case& anyCase, Verdict& verdict) {
  if (!wasChecked(verdict.status)) return;
  const Opening& opening = subject.worker->open();
  Platform platform{opening.device.contains("name") ? opening.device.at("name") : "", {}};
  for (const Library& library : opening.libraries) platform.versions[lowercase(library.name)] = library.version;
  const KnownFault* matched = nullptr;
  for (const KnownFault& fault : faults_) {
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
  if (isStrict_) return verdict.details.push_back("a known fault: " + text);
  verdict.details.insert(verdict.details.begin(), std::exchange(verdict.reason, text));
  verdict.status = Status::kKnownFault;
}

std::vector<KnownFault> FaultLedger::stale() const {
  const std::scoped_lock lock(mutex_);
  std::vector<KnownFault> entries;
  for (const auto& [fault, stillFails] : stillFails_) {
    if (!stillFails) entries.push_back(*fault);
  }
  return entries;
}

}  // namespace gpuconform
