#pragma once

#include <memory>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "src/engine/shared_process.h"

namespace gpuconform {

/// Starts a worker, and starts it again when it is lost. For one thread at a time.
class WorkerClient {
 public:
  /// Learns its subjects. Throws WorkerLost if the command does not behave like a worker.
  WorkerClient(std::string command, SharedMemory& memory, WorkerOptions options);

  /// Stands for `model`, which is open, in a lane of `shared`. It starts a process of its own only for what may crash.
  WorkerClient(const WorkerClient& model, SharedMemory& memory, SharedProcess& shared, std::size_t lane);

  [[nodiscard]] const std::string& command() const { return command_; }
  [[nodiscard]] const WorkerOptions& options() const { return options_; }
  [[nodiscard]] bool usesGpu() const { return greeting_.usesGpu; }
  [[nodiscard]] bool hasLanes() const { return greeting_.hasLanes; }
  [[nodiscard]] const std::vector<SubjectInfo>& subjects() const { return greeting_.subjects; }

  /// Those that a variant with these traits can be put under.
  [[nodiscard]] Stresses stressesFor(const Traits& traits) const;

  /// How often it has been asked to run a subject.
  [[nodiscard]] Index runs() const { return runs_; }

  /// Opens the device on the first call.
  const Opening& open();

  Reply listVariants(const std::string& subject, const Case& anyCase, InputsId inputs = 0, const Manner& manner = {},
                     Venue venue = Venue::kLane);
  Reply run(const std::string& subject, const std::string& variant, const Case& anyCase,
            const std::vector<Array>& operands, InputsId inputs = 0, RunConditions conditions = {});

  /// Once: the loss of a shared process under an earlier request, which no request has repeated alone.
  std::optional<Reply> takeLossInCompany() { return std::exchange(lossInCompany_, std::nullopt); }

  /// Others at the same device slow a call down, so each call gets the timeout that many times.
  void shareDeviceAmong(int processes) { sharers_ = processes; }

  /// Ends the worker until the next request, and gives the shared memory back to the system.
  void releaseMemory();

  /// A worker dies with the thread that started it, so a thread calls this before it ends.
  void leaveThread();

 private:
  /// With `only`, it makes just the run of that number, from 0.
  using Request = std::function<Reply(Conversation&, std::optional<std::size_t> only)>;

  Conversation& withOwnProcess();
  bool getsOwnProcess();
  Reply ask(const std::vector<std::string>& senders, const Case& anyCase, Venue venue, bool isRerun,
            const Request& request);
  Reply askInLane(const SharedProcess::Request& request);

  std::string command_;
  int memoryDescriptor_;
  WorkerOptions options_;
  Conversation own_;
  std::thread::id starter_;
  bool isOwnProcessRefused_ = false;
  SharedProcess* shared_ = nullptr;
  std::size_t lane_ = 0;
  std::optional<Reply> lossInCompany_;
  Greeting greeting_;
  std::optional<Opening> opening_;
  int sharers_ = 1;
  Index runs_ = 0;
  std::set<std::string> hanging_;  // subjects that have timed out
};

}  // namespace gpuconform
