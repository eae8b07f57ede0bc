#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"
#include "src/engine/process.h"

namespace gpuconform {

struct WorkerOptions {
  int device = 0;
  Seconds timeout{60};
  bool echoesOutput = false;
  bool traces = false;
  std::vector<std::string> counters = {};
};

/// Which variants of a subject run, and under what conditions.
struct Manner {
  std::string variant = {};                ///< if not empty, this one alone
  std::optional<std::uint64_t> draw = {};  ///< in place of the listed ones, some that this draws from its options
  Stresses stresses = {};
  bool isWatched = true;         ///< by the probes that the worker was opened with
  bool explainsFailures = true;  ///< if not, only a known fault has a cause sought, and nothing is dumped
};

/// A subject for one op and precision, as its worker lists it.
struct SubjectInfo {
  std::string name;
  std::string op;
  Precision precision;
  Traits traits;
  bool hasVariants;
  std::vector<Family> families = {};  ///< that its worker knows
  bool hasOptions = false;
};

struct VariantInfo {
  std::string name;
  Traits traits;
  std::string remark = {};
};

/// What came of opening a worker's device.
struct Opening {
  enum class State : std::uint8_t { kReady, kAbsent, kBroken };

  State state = State::kReady;
  std::string reason = {};
  DeviceFacts device = {};
  std::vector<Library> libraries = {};

  int devices = 1;         ///< how many the worker could open
  double memoryBytes = 0;  ///< of this one; 0 if unknown

  /// Each is empty unless it was asked for and cannot be had.
  std::string whyNoTrace = {};
  std::string whyNoCounters = {};
};

/// What came of a request about a case.
struct Reply {
  enum class Outcome : std::uint8_t { kOk, kUnsupported, kSkipped, kFail, kCrash, kTimeout };

  Outcome outcome = Outcome::kOk;
  std::string reason = {};
  std::string cause = {};
  std::string lastWords = {};
  std::vector<VariantInfo> variants = {};
  Array output = {};  ///< may lie in the shared memory, and then lasts until the next run of any worker
  Trace trace = {};
};

/// Requests that give the same one, other than 0, vouch for the same case and operands. These are then sent only once.
using InputsId = std::uint64_t;

class SharedOperands;

/// Starts a worker, and starts it again when it is lost. For one thread at a time.
class WorkerClient {
 public:
  /// Learns its subjects. Throws WorkerLost if the command does not behave like a worker.
  WorkerClient(std::string command, SharedMemory& memory, WorkerOptions options);
  WorkerClient(WorkerClient&&) noexcept;
  ~WorkerClient();

  [[nodiscard]] const std::string& command() const { return command_; }
  [[nodiscard]] const WorkerOptions& options() const { return options_; }
  [[nodiscard]] bool usesGpu() const { return usesGpu_; }
  [[nodiscard]] const std::vector<SubjectInfo>& subjects() const { return subjects_; }

  /// Those that a variant with these traits can be put under.
  [[nodiscard]] Stresses stressesFor(const Traits& traits) const;

  /// How often it has been asked to run a subject.
  [[nodiscard]] Index runs() const { return runs_; }

  /// Opens the device on the first call.
  const Opening& open();

  Reply listVariants(const std::string& subject, const Case& anyCase, InputsId inputs = 0, const Manner& manner = {});
  Reply run(const std::string& subject, const std::string& variant, const Case& anyCase,
            const std::vector<Array>& operands, InputsId inputs = 0, const Manner& manner = {});

  /// Processes take turns at a device, so each call gets the timeout that many times.
  void shareDeviceAmong(int processes) { sharers_ = processes; }

  /// Ends the worker until the next request, and gives the shared memory back to the system.
  void releaseMemory();

  /// A worker dies with the thread that started it, so a thread calls this before it ends.
  void leaveThread();

 private:
  nlohmann::json start();
  Opening openDevice();
  nlohmann::json exchange(const std::string& request, Seconds timeout);

  bool isRemembered(InputsId inputs);
  void forget();

  template <class Interpret>
  Reply ask(const nlohmann::json& request, Seconds timeout, Interpret interpret);

  std::string command_;
  SharedMemory& memory_;
  WorkerOptions options_;
  std::unique_ptr<Process> process_;
  std::thread::id starter_;
  int sharers_ = 1;
  bool usesGpu_ = false;
  bool compiles_ = false;
  Stresses stresses_;
  Index runs_ = 0;
  std::set<std::string> hanging_;  // subjects that have timed out
  bool remembers_ = false;
  InputsId remembered_ = 0;
  std::unique_ptr<SharedOperands> shared_;  // of the remembered case, once it has run
  std::vector<SubjectInfo> subjects_;
  std::optional<Opening> opening_;
};

}  // namespace gpuconform
