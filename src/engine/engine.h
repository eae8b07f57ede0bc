#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "src/engine/cause_search.h"
#include "src/engine/fault_ledger.h"
#include "src/engine/history.h"
#include "src/engine/repeated_runs.h"

namespace gpuconform {

struct EngineOptions {
  std::uint64_t seed = 1;
  Tolerances tolerances = {};
  std::vector<KnownFault> knownFaults = {};
  bool strict = false;  ///< known faults fail
  bool diagnoses = true;
  std::string dumpFolder = {};
  std::map<std::string, std::size_t> turns = {};  ///< by case text: over how many seeds variants are spread

  /// The command line that makes a subject fail again. Without it, no failure is tried in a fresh worker.
  std::function<std::string(const Subject&, const Sequence&, bool isKnownFault)> rerunLine = {};
};

/// The variants of a subject that take a case; or else the verdict that says why there are none.
struct Listing {
  std::vector<VariantInfo> variants;
  std::optional<Verdict> refusal = {};
};

/// Takes cases from inputs to verdicts. Several threads may use it, each with workers of its own.
class Engine {
 public:
  explicit Engine(EngineOptions options);

  /// One verdict, or one for each variant. The last case's inputs and reference are kept for the next subject.
  std::vector<Verdict> test(const Subject& subject, const Case& anyCase) { return test(subject, *share(anyCase, 1)); }
  std::vector<Verdict> test(const Subject& subject, SharedCase& sharedCase);

  /// The steps of test(), for a caller that chooses among the variants.
  Listing list(const Subject& subject, const SharedCase& sharedCase);
  Verdict test(const Subject& subject, SharedCase& sharedCase, const VariantInfo& variant);
  void remember(const Subject& subject, const SharedCase& sharedCase);

  /// The same object as last time, if the case is the same. `workers` will each hold a copy of its operands.
  std::shared_ptr<SharedCase> share(const Case& anyCase, int workers);

  [[nodiscard]] const Tolerances& tolerances() const { return options_.tolerances; }
  [[nodiscard]] const FaultLedger& ledger() const { return ledger_; }

 private:
  enum class Occasion : std::uint8_t { kTest, kReplay };

  std::vector<Verdict> runVariants(const Subject& subject, SharedCase& sharedCase, Occasion occasion);
  Candidate candidateFor(const Subject& subject, const SharedCase& sharedCase, const VariantInfo& variant);
  Verdict runVariant(const Candidate& candidate, SharedCase& sharedCase, Series& series, Occasion occasion);
  void followUp(const Candidate& candidate, SharedCase& sharedCase, const std::optional<Trial>& trial,
                FaultLedger::Account& account, Verdict& verdict, Sequence& sequence);
  void addRerunLine(const Subject& subject, const Sequence& sequence, Verdict& verdict) const;
  Thresholds thresholdsFor(const SubjectInfo& subject);

  EngineOptions options_;
  CauseSearch causes_;
  FaultLedger ledger_;
  History history_;
  std::mutex mutex_;
  std::shared_ptr<SharedCase> lastShared_;
  std::map<std::tuple<std::string, std::string, Precision>, Thresholds> thresholds_;  // by subject, op and precision
};

}  // namespace gpuconform
