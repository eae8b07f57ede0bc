#include "src/engine/fault_ledger.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/engine/history.h"
#include "src/support/hash.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

bool isIntermittent(const KnownFault& fault) { return std::ranges::count(fault.causes, kIntermittent.id) > 0; }

bool isRare(const KnownFault& fault) { return fault.maxShare < 1; }

bool takesReplays(const KnownFault& fault) {
  return isIntermittent(fault) || std::ranges::count(fault.causes, kEarlierCase.id) > 0;
}

// `namesItself`: a check gave the cause. An entry on wrong values must not hide a stray write as well.
bool shows(const KnownFault& fault, Verdict& verdict, bool namesItself, const FaultLedger::Inquiry& inquiry) {
  if (fault.causes.empty() && namesItself) return false;
  if (!fault.causes.empty()) {
    if (!namesItself) inquiry.findCause(fault.causes);
    if (!verdict.cause || std::ranges::count(fault.causes, verdict.cause->id) == 0) return false;
    if (namesItself && takesReplays(fault) && std::ranges::count(fault.causes, inquiry.causeByReplay()) == 0)
      return false;
  }
  if (fault.withinClass && !inquiry.staysWithin(*fault.withinClass)) {
    verdict.details.push_back(fmt::format("not the known fault of {}: it fails in the class {} too", fault.place,
                                          nameOf(*fault.withinClass)));
    return false;
  }
  if (!fault.maxError) return true;
  const double error = inquiry.largestError();
  if (error <= *fault.maxError) return true;
  verdict.details.push_back(fmt::format("not the known fault of {}: the largest error is {:.1e}, and max_error is {}",
                                        fault.place, error, *fault.maxError));
  return false;
}

const KnownFault* firstToCover(const std::vector<const KnownFault*>& faults, const Subject& subject,
                               const Case& anyCase, const std::string& variant) {
  if (std::ranges::count(faults, subject.info.op, &KnownFault::op) == 0) return nullptr;
  const Platform platform = platformOf(*subject.worker);
  Verdict run;
  std::tie(run.op, run.precision, run.subject) = std::tie(subject.info.op, subject.info.precision, subject.info.name);
  std::tie(run.variant, run.stresses) = std::tie(variant, subject.manner.stresses);
  const auto first =
      std::ranges::find_if(faults, [&](const KnownFault* fault) { return fault->covers(anyCase, run, platform); });
  return first == faults.end() ? nullptr : *first;
}

}  // namespace

Platform platformOf(WorkerClient& worker) {
  const Opening& opening = worker.open();
  Platform platform{opening.device.contains("name") ? opening.device.at("name") : "", {}};
  for (const Library& library : opening.libraries) platform.versions[lowercase(library.name)] = library.version;
  return platform;
}

FaultLedger::FaultLedger(std::vector<KnownFault> faults, bool isStrict)
    : faults_(std::move(faults)), isStrict_(isStrict) {
  std::map<std::string, std::uint64_t> namesakes;
  for (const KnownFault& fault : faults_) {
    if (isRare(fault)) {
      const std::string name = fmt::format("{} {} {}", fault.op, fault.maxShare, fault.reason);
      idsOfRare_[&fault] = fmt::format("{:016x}", hashOf(namesakes[name]++, name));
    }
    (takesReplays(fault) ? withReplays_ : withoutReplays_).push_back(&fault);
    const bool isLoss = std::ranges::count(fault.statuses, Status::kFail) < std::ssize(fault.statuses);
    const bool isCrashByChance =
        fault.statuses == std::vector{Status::kCrash} && isIntermittent(fault) && !fault.avoids;
    if (isLoss && !isStrict) (isCrashByChance ? crashesByChance_ : warnings_).push_back(&fault);
  }
  std::ranges::stable_partition(warnings_, &KnownFault::avoids);
  // The rare ones come last, so that a failure uses a share only if nothing else excuses it.
  for (auto* entries : {&withoutReplays_, &withReplays_})
    std::ranges::stable_partition(*entries, [](const KnownFault* fault) { return !isRare(*fault); });
}

bool FaultLedger::matches(const KnownFault& fault, Verdict& verdict, bool namesItself, const Inquiry& inquiry,
                          Account& account, bool isExcused) {
  const bool needsShare = isRare(fault) && !isExcused && !account.charged.contains(&fault);
  std::unique_lock lock(mutex_);
  Tally& tally = tallies_[&fault];
  if (!account.isReplay && account.covering.insert(&fault).second) ++tally.covered;
  const auto hasRoom = [&] {
    if (!needsShare || isRareEnough(tally.charged + 1, tally.covered, fault.maxShare)) return true;
    verdict.details.push_back(
        fmt::format("not the known fault of {}: it has excused {} of {} verdicts already, and max_share is {}",
                    fault.place, tally.charged, tally.covered, fault.maxShare));
    return false;
  };
  if (std::ranges::count(fault.statuses, verdict.status) == 0 || !hasRoom()) return false;
  lock.unlock();
  if (!shows(fault, verdict, namesItself, inquiry)) return false;
  lock.lock();
  if (!hasRoom()) return false;  // other lanes may have taken it
  if (account.isReplay) return true;
  tally.hasShown = true;
  if (needsShare) {
    ++tally.charged;
    account.charged.insert(&fault);
  }
  return true;
}

void FaultLedger::apply(const Subject& subject, const Case& anyCase, Verdict& verdict, const Inquiry& inquiry,
                        Account& account) {
  if (!wasChecked(verdict.status)) return;
  const Platform platform = platformOf(*subject.worker);
  const bool namesItself = verdict.cause.has_value();
  const KnownFault* matched = nullptr;
  const auto tryEntries = [&](const std::vector<const KnownFault*>& entries) {
    for (const KnownFault* fault : entries) {
      if (!fault->covers(anyCase, verdict, platform)) continue;
      const bool isExcused = matched != nullptr;
      if (matches(*fault, verdict, namesItself, inquiry, account, isExcused) && !(isExcused && isRare(*fault)))
        matched = fault;
    }
  };
  tryEntries(withoutReplays_);
  // Replays are slow, and would take a lasting known fault for a pass.
  if (matched == nullptr) tryEntries(withReplays_);
  if (matched == nullptr) return;
  if (isStrict_) return verdict.details.push_back("a known fault: " + matched->excuse());
  verdict.details.insert(verdict.details.begin(), std::exchange(verdict.reason, matched->excuse()));
  verdict.status = Status::kKnownFault;
}

std::vector<std::string> FaultLedger::idsIn(const Account& account) const {
  std::vector<std::string> ids;
  for (const KnownFault* fault : account.charged) ids.push_back(idsOfRare_.at(fault));
  return ids;
}

const KnownFault* FaultLedger::warningOf(const Subject& subject, const Case& anyCase,
                                         const std::string& variant) const {
  return firstToCover(warnings_, subject, anyCase, variant);
}

bool FaultLedger::mayCrashByChance(const Subject& subject, const Case& anyCase, const std::string& variant) const {
  return firstToCover(crashesByChance_, subject, anyCase, variant) != nullptr;
}

std::vector<KnownFault> FaultLedger::stale() const {
  const std::scoped_lock lock(mutex_);
  std::vector<KnownFault> entries;
  for (const auto& [fault, tally] : tallies_) {
    if (tally.covered > 0 && !tally.hasShown && !isIntermittent(*fault) && !fault->isBuiltIn) entries.push_back(*fault);
  }
  return entries;
}

std::set<std::string> FaultLedger::excusingFiles() const {
  const std::scoped_lock lock(mutex_);
  std::set<std::string> files;
  for (const auto& [fault, tally] : tallies_) {
    if (tally.hasShown && !isStrict_) files.insert(fault->fileName);
  }
  return files;
}

std::vector<RareFault> FaultLedger::rareFaults() const {
  const std::scoped_lock lock(mutex_);
  std::vector<RareFault> rare;
  for (const auto& [fault, tally] : tallies_) {
    if (isRare(*fault) && !isStrict_)
      rare.push_back({idsOfRare_.at(fault), fault->excuse(), fault->maxShare, tally.covered});
  }
  return rare;
}

}  // namespace gpuconform
