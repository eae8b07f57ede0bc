#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "gpuconform/engine/cause_search.h"
#include "gpuconform/engine/fault_ledger.h"
#include "gpuconform/engine/shared_case.h"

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
  explicit Engine(EngineOptions options)
      : options_(std::move(options)), causes_(options_.seed), ledger_(options_.knownFaults, options_.strict) {}

  /// One verdict, or one for each variant. The last case's inputs and reference are kept for the next subject.
  std::vector<Verdict> test(const Subject& subject, const Case& anyCase) { return test(subject, *share(anyCase, 1)); }
  std::vector<Verdict> test(const Subject& subject, SharedCase& sharedCase);

  /// The same object as last time, if the case is the same. `workers` will each hold a copy of its operands.
  std::shared_ptr<SharedCase> share(const Case& anyCase, int workers);

  /// The known faults that covered cases of this run, all of which passed.
  [[nodiscard]] std::vector<KnownFault> staleKnownFaults() const { return ledger_.stale(); }

 private:
  void examine(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict);
  static std::optional<Trial> runTwice(const Candidate& candidate, SharedCase& sharedCase, Verdict& verdict);

  EngineOptions options_;
  CauseSearch causes_;
  FaultLedger ledger_;
  std::mutex mutex_;
  std::shared_ptr<SharedCase> lastShared_;
};

/// Copies a judgement into a verdict; for a failure, with the lines that show it.
void recordJudgement(const Reference& reference, const Judgement& judgement, Verdict& verdict);

}  // namespace gpuconform
