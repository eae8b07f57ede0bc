#pragma once

#include <span>
#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"
#include "gpuconform/worker/protocol.h"
#include "gpuconform/worker/shared_memory.h"

namespace gpuconform {

/// The part of a request that names the subject and the case. Workers never see files or literals.
protocol::Json requestAbout(std::string_view kind, const std::string& subject, Case anyCase);

/// The operands of one run, laid out in the shared memory.
class SharedOperands {
 public:
  SharedOperands(SharedMemory& memory, const Case& anyCase, const std::vector<Array>& operands);

  void describeIn(protocol::Json& request) const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// What the worker left there. Throws an InputError if its answer does not fit.
  [[nodiscard]] Array output(const protocol::Json& answer) const;

 private:
  std::size_t place(std::span<const std::byte> content, std::size_t room = 0);

  Precision precision_;
  Operand outputOperand_;
  protocol::Json described_ = protocol::Json::array();
  std::vector<std::pair<std::size_t, std::span<const std::byte>>> contents_;
  std::size_t bytes_ = 0;
  std::span<std::byte> memory_;
};

}  // namespace gpuconform
