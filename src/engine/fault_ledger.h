#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "src/engine/workers.h"
#include "src/verdict/known_faults.h"
#include "src/verdict/rare_fault.h"

namespace gpuconform {

/// The known faults of a run, and which of them have shown. Any thread may use it.
class FaultLedger {
 public:
  /// What takes work to find out about a failure, and so is asked for only if an entry depends on it.
  /// The defaults suit a subject that failed before it ran.
  struct Inquiry {
    /// Puts the cause in the verdict.
    std::function<void(const std::vector<std::string>& wanted)> findCause = [](const auto&) {};
    std::function<double()> largestError = [] { return HUGE_VAL; };
    std::function<bool(Arithmetic)> staysWithin = [](Arithmetic) { return false; };

    /// `intermittent`, `earlier_case`, or empty if the failure repeats in a fresh worker.
    std::function<std::string()> causeByReplay = [] { return ""; };
  };

  /// What one verdict has counted towards, since max_share counts verdicts and not their runs.
  struct Account {
    bool isReplay = false;  ///< which counts towards nothing
    std::set<const KnownFault*> covering = {};
    std::set<const KnownFault*> charged = {};  ///< those whose max_share it has used
  };

  FaultLedger(std::vector<KnownFault> faults, bool isStrict);

  /// Turns a failure that an entry covers into a known fault; if strict, only says that it is one.
  void apply(const Subject& subject, const Case& anyCase, Verdict& verdict, const Inquiry& inquiry, Account& account);

  /// Those of the entries that it has charged.
  [[nodiscard]] std::vector<std::string> idsIn(const Account& account) const;

  /// An entry that says that this run may crash or hang, other than by chance; by preference, one that has it avoided.
  /// Null if strict.
  [[nodiscard]] const KnownFault* warningOf(const Subject& subject, const Case& anyCase,
                                            const std::string& variant) const;

  /// Whether an entry says that this run crashes now and then. False if strict.
  [[nodiscard]] bool mayCrashByChance(const Subject& subject, const Case& anyCase, const std::string& variant) const;

  [[nodiscard]] const std::vector<KnownFault>& faults() const { return faults_; }

  /// The user's entries that covered cases of this run, none of which failed in their way. The built-in ones name the
  /// versions that have the fault.
  [[nodiscard]] std::vector<KnownFault> stale() const;

  /// The files whose entries have excused a failure.
  [[nodiscard]] std::set<std::string> excusingFiles() const;

  /// The entries with a max_share that have covered a verdict; none if strict.
  [[nodiscard]] std::vector<RareFault> rareFaults() const;

 private:
  struct Tally {
    Index covered = 0;
    Index charged = 0;
    bool hasShown = false;
  };

  /// With `isExcused`, another entry has matched already, so this one keeps its share.
  bool matches(const KnownFault& fault, Verdict& verdict, bool namesItself, const Inquiry& inquiry, Account& account,
               bool isExcused);

  std::vector<KnownFault> faults_;
  std::vector<const KnownFault*> withoutReplays_;
  std::vector<const KnownFault*> withReplays_;
  std::vector<const KnownFault*> warnings_;
  std::vector<const KnownFault*> crashesByChance_;
  std::map<const KnownFault*, std::string> idsOfRare_;
  bool isStrict_;
  mutable std::mutex mutex_;
  std::map<const KnownFault*, Tally> tallies_;
};

/// What the entries of known faults see of an open worker.
Platform platformOf(WorkerClient& worker);

}  // namespace gpuconform
