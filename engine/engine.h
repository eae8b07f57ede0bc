#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "gpuconform/engine/shared_case.h"
#include "gpuconform/engine/workers.h"
#include "gpuconform/verdict/diagnosis.h"
#include "gpuconform/verdict/known_faults.h"

namespace gpuconform {

struct EngineOptions {
  std::uint64_t seed = 1;
  Tolerances tolerances = {};
  std::vector<KnownFault> knownFaults = {};
  bool strict = false;  ///< known faults fail
  bool diagnoses = true;
  std::string dumpFolder = {};

  /// The command line that repeats a subject's run on a case.
  std::function<std::string(const Subject&, const std::string& caseText)> rerunLine = {};
};

/// Takes cases from inputs to verdicts. Several threads may use it, each with workers of its own.
class Engine {
 public:
  explicit Engine(EngineOptions options) : options_(std::move(options)) {}

  /// One verdict, or one for each variant. The last case's inputs and reference are kept for the next subject.
  std::vector<Verdict> test(const Subject& subject, const Case& anyCase) { return test(subject, *share(anyCase, 1)); }
  std::vector<Verdict> test(const Subject& subject, SharedCase& sharedCase);

  /// The same object as last time, if the case is the same. `workers` will each hold a copy of its operands.
  std::shared_ptr<SharedCase> share(const Case& anyCase, int workers);

  /// The known faults that covered cases of this run, all of which passed.
  [[nodiscard]] std::vector<KnownFault> staleKnownFaults() const;

 private:
  // One variant of a subject, and what it is held to.
  struct Candidate {
    const Subject& subject;
    std::string variant;
    Standard standard;

    [[nodiscard]] Reply run(const Reference& reference, InputsId inputs = 0) const;
  };

  struct Diagnoses {
    std::set<std::string> causesFound;
    int fruitlessSearches = 0;
  };

  [[nodiscard]] std::shared_ptr<const Reference> makeReference(const Case& anyCase) const;
  void examine(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict);
  static std::optional<Trial> runTwice(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict);
  std::optional<Cause> findCause(const Candidate& candidate, const Trial& failure);
  [[nodiscard]] std::optional<Cause> findCauseOfCrash(const Candidate& candidate, const Verdict& verdict,
                                                      Case anyCase) const;
  void applyKnownFaults(const Subject& subject, const Case& anyCase, Verdict& verdict);

  EngineOptions options_;
  mutable std::mutex mutex_;  // for the members below
  std::shared_ptr<SharedCase> lastShared_;
  std::map<std::tuple<std::string, std::string, Precision>, Diagnoses> diagnoses_;  // by subject, op and precision
  std::map<const KnownFault*, bool> stillFails_;
};

/// Copies a judgement into a verdict; for a failure, with the lines that show it.
void recordJudgement(const Reference& reference, const Judgement& judgement, Verdict& verdict);

}  // namespace gpuconform
