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

  /// max_share counts verdicts, however many runs are made for one.
  struct Counting {
    bool isReplay;
    std::string excuseOfFirstRun;  ///< if this is the second
  };

  FaultLedger(std::vector<KnownFault> faults, bool isStrict);

  /// Turns a failure that an entry covers into a known fault; if strict, only says that it is one.
  void apply(const Subject& subject, const Case& anyCase, Verdict& verdict, const Inquiry& inquiry,
             const Counting& counting = {});

  /// An entry that says that this run may crash or hang, other than by chance; by preference, one that has it avoided.
  /// Null if strict.
  [[nodiscard]] const KnownFault* warningOf(const Subject& subject, const Case& anyCase,
                                            const std::string& variant) const;

  /// Whether an entry says that this run crashes now and then. False if strict.
  [[nodiscard]] bool mayCrashByChance(const Subject& subject, const Case& anyCase, const std::string& variant) const;

  [[nodiscard]] const std::vector<KnownFault>& faults() const { return faults_; }

  /// The entries that covered cases of this run, none of which failed in their way.
  [[nodiscard]] std::vector<KnownFault> stale() const;

  /// The files whose entries have excused a failure.
  [[nodiscard]] std::set<std::string> excusingFiles() const;

  /// The entries with a max_share that have covered a verdict; none if strict.
  [[nodiscard]] std::vector<RareFault> rareFaults() const;

 private:
  struct Tally {
    Index covered = 0;
    Index shown = 0;
  };

  bool matches(const KnownFault& fault, Verdict& verdict, bool namesItself, const Inquiry& inquiry,
               const Counting& counting);

  std::vector<KnownFault> faults_;
  std::vector<const KnownFault*> warnings_;
  std::vector<const KnownFault*> crashesByChance_;
  bool isStrict_;
  mutable std::mutex mutex_;
  std::map<const KnownFault*, Tally> tallies_;
};

/// What the entries of known faults see of an open worker.
Platform platformOf(WorkerClient& worker);

}  // namespace gpuconform
