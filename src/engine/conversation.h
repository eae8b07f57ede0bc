#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <vector>

#include "src/engine/messages.h"

namespace gpuconform {

class SharedOperands;

/// What a worker says of itself when it starts.
struct Greeting {
  bool usesGpu = false;
  bool compiles = false;
  bool remembers = false;
  bool hasLanes = false;
  Stresses stresses = {};
  std::vector<SubjectInfo> subjects = {};
};

/// Speaks the protocol with one lane of a process, and knows which inputs that lane holds.
class Conversation {
 public:
  Conversation(SharedMemory& memory, WorkerOptions options, std::size_t lane = 0);
  Conversation(Conversation&&) noexcept;
  ~Conversation();

  /// Null before the first turnTo(), and once the process is lost.
  [[nodiscard]] const std::shared_ptr<Process>& process() const { return process_; }

  /// Leaves the last process, unless it is the same.
  void turnTo(std::shared_ptr<Process> process);

  /// The first two steps, for a caller who wants their outcome. They throw WorkerLost.
  Greeting greet();
  Opening openDevice();

  /// These take the first two steps if they are still due.
  Reply listVariants(const std::string& subject, const Case& anyCase, InputsId inputs, const Manner& manner,
                     Seconds timeout);
  Reply run(const std::string& subject, const std::string& variant, const Case& anyCase,
            const std::vector<Array>& operands, InputsId inputs, const RunConditions& conditions, Seconds timeout);

  /// Has a worker with lanes let go of the operands, on the device and in the shared memory.
  Reply releaseOperands();

  /// Gives the shared memory back to the system. The worker must have let go of it, or have been left.
  void discardMemory() { memory_.discard(); }

 private:
  template <class Talk>
  Reply converse(Talk talk);
  nlohmann::json exchange(const std::string& request, Seconds timeout, const std::function<void()>& onProgress = {});
  nlohmann::json ask(const nlohmann::json& request, Seconds timeout, Reply& reply);
  bool isRemembered(InputsId inputs);
  void forget();

  SharedMemory& memory_;
  WorkerOptions options_;
  std::size_t lane_;
  std::shared_ptr<Process> process_;
  bool isGreeted_ = false;
  bool remembers_ = false;
  bool takesSequels_ = false;
  InputsId remembered_ = 0;
  std::unique_ptr<SharedOperands> shared_;     // of the remembered case, once it has run
  std::optional<std::uint64_t> ofKeptOutput_;  // the fingerprint of a result that may stay in the shared memory
};

}  // namespace gpuconform
