#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "gpuconform/engine/workers.h"
#include "gpuconform/verdict/known_faults.h"

namespace gpuconform {

/// The known faults of a run, and which of them have shown. Any thread may use it.
class FaultLedger {
 public:
  FaultLedger(std::vector<KnownFault> faults, bool isStrict) : faults_(std::move(faults)), isStrict_(isStrict) {}

  /// Turns a failure that an entry covers into a known fault; if strict, only says that it is one.
  void apply(const Subject& subject, const Case& anyCase, Verdict& verdict);

  /// The entries that covered cases of this run, all of which passed.
  [[nodiscard]] std::vector<KnownFault> stale() const;

 private:
  std::vector<KnownFault> faults_;
  bool isStrict_;
  mutable std::mutex mutex_;
  std::map<const KnownFault*, bool> stillFails_;
};

}  // namespace gpuconform
