#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/device.h"
#include "gpuconform/worker/process.h"
#include "gpuconform/worker/subjects.h"

namespace gpuconform {

struct WorkerOptions {
  int device = 0;
  Seconds timeout{60};
  bool echoesOutput = false;
  bool traces = false;
  std::vector<std::string> counters = {};
};

/// A subject for one op and precision, as its worker lists it.
struct SubjectInfo {
  std::string name;
  std::string op;
  Precision precision;
  Traits traits;
  bool hasVariants;
};

struct VariantInfo {
  std::string name;
  Traits traits;
};

/// What came of opening a worker's device.
struct Opening {
  enum class State : std::uint8_t { kReady, kAbsent, kBroken };

  State state = State::kReady;
  std::string reason = {};
  DeviceFacts device = {};
  std::vector<Library> libraries = {};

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

/// Starts a worker, and starts it again when it is lost.
class WorkerClient {
 public:
  /// Learns its subjects. Throws WorkerLost if the command does not behave like a worker.
  WorkerClient(std::string command, SharedMemory& memory, WorkerOptions options);

  [[nodiscard]] const std::string& command() const { return command_; }
  [[nodiscard]] bool usesGpu() const { return usesGpu_; }
  [[nodiscard]] const std::vector<SubjectInfo>& subjects() const { return subjects_; }

  /// Opens the device on the first call.
  const Opening& open();

  Reply listVariants(const std::string& subject, const Case& anyCase);
  Reply run(const std::string& subject, const std::string& variant, const Case& anyCase,
            const std::vector<Array>& operands);

 private:
  nlohmann::json start();
  Opening openDevice();
  nlohmann::json exchange(const std::string& request, Seconds timeout);

  template <class Interpret>
  Reply ask(const nlohmann::json& request, Seconds timeout, Interpret interpret);

  std::string command_;
  SharedMemory& memory_;
  WorkerOptions options_;
  std::unique_ptr<Process> process_;
  bool usesGpu_ = false;
  std::vector<SubjectInfo> subjects_;
  std::optional<Opening> opening_;
};

}  // namespace gpuconform
