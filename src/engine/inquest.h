#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/engine/cause_search.h"
#include "src/engine/fault_ledger.h"
#include "src/engine/history.h"

namespace gpuconform {

/// Finds out why one verdict has failed, and says so in it. A known fault may ask first; no search is made twice.
class Inquest {
 public:
  /// Each is null if it is not to be used.
  struct Searches {
    CauseSearch* causes;
    History* history;
  };

  /// `sequence` becomes what repeats the failure, if the history is searched.
  Inquest(Searches searches, const Candidate& candidate, const Case& anyCase, const std::optional<Trial>& trial,
          Verdict& verdict, Sequence& sequence);

  [[nodiscard]] FaultLedger::Inquiry forKnownFaults();

  /// Makes the searches that no known fault has asked for.
  void finish();

 private:
  void diagnose(bool insists);
  void replay(bool insists);
  void findCause(const std::vector<std::string>& wanted);

  Searches left_;
  const Candidate& candidate_;
  const Case& case_;
  const std::optional<Trial>& trial_;
  Verdict& verdict_;
  Sequence& sequence_;
  std::optional<Cause> namedByCheck_;
  std::vector<Cause> found_;  // each known fault may ask for another
  std::string causeByReplay_;
};

}  // namespace gpuconform
