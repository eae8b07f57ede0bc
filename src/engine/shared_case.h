#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "src/engine/client.h"
#include "src/engine/judged_outputs.h"
#include "src/oracle/reference.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// What all subjects, variants and devices share of one case. Any thread may use it.
class SharedCase {
 public:
  /// Computes nothing yet. `workers` is how many will hold a copy of the operands.
  SharedCase(Case anyCase, std::uint64_t seed, int workers);

  [[nodiscard]] const Case& anyCase() const { return case_; }
  [[nodiscard]] InputsId id() const { return id_; }
  [[nodiscard]] const Verdict& blank() const { return blank_; }
  [[nodiscard]] double storageBytes() const { return storageBytes_; }

  /// Whether any machine has room for it, and for the workspace that a sane subject wants.
  [[nodiscard]] bool needsLittleMemory() const;

  /// Why this machine cannot hold the case, if it cannot.
  [[nodiscard]] const std::optional<std::string>& shortfall() const { return shortfall_; }

  /// Generates the inputs and computes the reference on the first call.
  std::shared_ptr<const Reference> reference();

  JudgedOutputs& judgedOutputs() { return judgedOutputs_; }

 private:
  Case case_;
  std::uint64_t seed_;
  InputsId id_;
  Verdict blank_;
  double storageBytes_;
  std::optional<std::string> shortfall_;
  std::mutex mutex_;
  std::shared_ptr<const Reference> reference_;
  JudgedOutputs judgedOutputs_;
};

/// A verdict on `anyCase` that says nothing yet.
Verdict blankVerdict(const Case& anyCase);

}  // namespace gpuconform
