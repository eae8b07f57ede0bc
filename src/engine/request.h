#pragma once

#include <span>
#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"
#include "src/worker/protocol.h"
#include "src/worker/shared_memory.h"

namespace gpuconform {

/// The part of a request that names the subject and the case. Workers never see files or literals.
protocol::Json requestAbout(std::string_view kind, const std::string& subject, Case anyCase);

/// The operands of one case, laid out in the shared memory.
class SharedOperands {
 public:
  /// With `workerPoisons`, an output that is all poison is only said to be so.
  SharedOperands(SharedMemory& memory, const Case& anyCase, const std::vector<Array>& operands,
                 bool workerPoisons = false);

  void describeIn(protocol::Json& request) const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool hasDenseOutput() const { return !outputOperand_.sparsity; }

  /// Whether no other operands have been written to the memory since.
  [[nodiscard]] bool isIntact() const { return memory_.reservations() == reservation_; }

  /// Undoes a run. `operands` are those that it was made of.
  void restoreOutput(const std::vector<Array>& operands) const { restoreOutput(operands[outputIndex_]); }
  void restoreOutput(const Array& initial) const;

  /// What the worker left there. Throws an InputError if its answer does not fit.
  [[nodiscard]] Array output(const protocol::Json& answer) const;

 private:
  std::size_t place(std::size_t bytes);
  [[nodiscard]] std::byte* placeOfOutput(const char* part) const;
  void poisonSparseOutput() const;

  SharedMemory& memory_;
  std::size_t outputIndex_ = 0;
  Operand outputOperand_;
  Index mostEntries_ = 0;  // of a sparse output, without stored zeros
  bool workerPoisons_ = false;
  protocol::Json described_ = protocol::Json::array();
  std::size_t bytes_ = 0;
  std::span<std::byte> mapped_;
  std::uint64_t reservation_ = 0;
  mutable std::shared_ptr<const CsrPattern> lastPattern_;
};

}  // namespace gpuconform
