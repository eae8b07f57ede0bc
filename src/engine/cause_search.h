#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "src/engine/candidate.h"

namespace gpuconform {

inline const Cause kDeclinedRerun = {"declined_rerun", "what the subject offers depends on what it has run"};

/// Of every cause that a failure can have.
Names causeIds();

/// Whether no search finds this cause, so that a failure has it from the start or not at all.
bool isNamedByChecksAlone(std::string_view causeId);

/// Runs further cases on a subject that has failed, to find out why. Any thread may use it.
class CauseSearch {
 public:
  explicit CauseSearch(std::uint64_t seed) : seed_(seed) {}

  /// After many searches in vain it tries less, unless the caller `insists`.
  std::optional<Cause> findCause(const Candidate& candidate, const Trial& failure, bool insists);

  /// Once a subject's crash has come back with its fence, the next ones need not, unless the caller `insists`.
  std::optional<Cause> findCauseOfCrash(const Candidate& candidate, const Verdict& verdict, const Case& anyCase,
                                        bool insists);

 private:
  struct Diagnoses {
    std::set<std::string> causesFound;
    int fruitlessSearches = 0;
  };

  [[nodiscard]] std::shared_ptr<const Reference> makeReference(const Case& anyCase) const;

  std::uint64_t seed_;
  std::mutex mutex_;
  std::set<std::string> crashingAtFences_;                                          // subjects
  std::map<std::tuple<std::string, std::string, Precision>, Diagnoses> diagnoses_;  // by subject, op and precision
};

}  // namespace gpuconform
