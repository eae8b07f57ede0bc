#pragma once

#include <deque>
#include <span>

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"
#include "src/worker/guarded_buffer.h"
#include "src/worker/protocol.h"

namespace gpuconform {

/// Calls the function that it gets, in which the subject runs, and observes the device meanwhile.
using Watch = std::function<void(const std::function<void()>& call)>;

/// The operands of a request on a device, where they stay for every run on the same case.
class GuardedOperands {
 public:
  /// Uploads them from `memory`, which must stay valid.
  GuardedOperands(Device& device, Case anyCase, protocol::Json operands, std::span<std::byte> memory);
  GuardedOperands(const GuardedOperands&) = delete;
  GuardedOperands& operator=(const GuardedOperands&) = delete;

  /// Runs the subject, checks the guards and the inputs, and downloads the output. Returns the reply.
  /// If it throws, the inputs were not checked, and this object must not be used again.
  protocol::Json run(const Subjects::Runnable& runnable, const Watch& watch = {});

 private:
  using Content = GuardedBuffer::Content;

  DeviceOperand place(const protocol::Json& operand, bool isOutput);
  CsrEntries<void> allocateEntries(const protocol::Json& operand, Index count);
  std::byte* values(const protocol::Json& operand, Index count, bool isOutput, Content content);
  CsrIndex* indices(const protocol::Json& operand, const char* part, Index count, bool isOutput);
  protocol::Json finish();

  Transfers transfers_;
  Case case_;
  const Op& op_;
  protocol::Json operands_;
  std::span<std::byte> memory_;
  CallFrame frame_;
  std::deque<GuardedBuffer> buffers_;
  std::size_t lasting_ = 0;  // the buffers after these were allocated by the subject
  bool isUsed_ = false;
  Index entries_ = 0;
};

/// One run, on operands of its own, for programs with a serving loop of their own.
inline protocol::Json runGuarded(Device& device, const Subjects::Runnable& runnable, const Case& anyCase,
                                 const protocol::Json& operands, std::span<std::byte> memory) {
  return GuardedOperands(device, anyCase, operands, memory).run(runnable);
}

}  // namespace gpuconform
