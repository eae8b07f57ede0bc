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
  /// `ofLastOutput` is the fingerprint of the output in `memory`, if the client has left that there.
  protocol::Json run(const Subjects::Runnable& runnable, const Watch& watch = {}, Stresses stresses = {},
                     std::optional<std::uint64_t> ofLastOutput = {});

  /// For a dense output. Between the runs of one request, the client is not there to restore it.
  void saveOutput();
  void restoreOutput();
  [[nodiscard]] std::uint64_t fingerprintOfOutput() const;

 private:
  using Content = GuardedBuffer::Content;

  // `place` is what the request says of the operand.
  DeviceOperand upload(const Operand& operand, const protocol::Json& place);
  CsrEntries<void> allocateEntries(const Operand& operand, const protocol::Json& place, Index count);
  std::byte* values(const Operand& operand, const protocol::Json& place, Index count, Content content);
  CsrIndex* indices(const Operand& operand, const protocol::Json& place, const char* part, Index count);
  void call(const Subjects::Runnable& runnable);
  template <class... Arguments>
  std::byte* addBuffer(Arguments... arguments);
  protocol::Json finish(std::optional<std::uint64_t> ofLastOutput);

  Transfers transfers_;
  Case case_;
  Fence fence_;
  Operands specifications_;
  protocol::Json places_;
  std::span<std::byte> memory_;
  CallFrame frame_;
  Stresses stresses_;
  std::deque<GuardedBuffer> buffers_;
  std::size_t lasting_ = 0;  // the buffers after these were allocated by the subject
  GuardedBuffer* keptOutput_ = nullptr;
  std::vector<std::byte> savedOutput_;
  std::optional<std::uint64_t> ofSameOutput_;  // if the device has vouched for the last one
  bool isUsed_ = false;
  Index entries_ = 0;
};

}  // namespace gpuconform
