#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"
#include "src/engine/process.h"

// What a worker is told, and what it answers.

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

/// Further runs on the same inputs. A worker may go on to each as long as all before it have given `hash`.
struct Sequel {
  std::uint64_t hash = 0;
  std::vector<std::string> variants = {};
};

/// Where a request is made, if the lanes of its worker share a process. It stays in its lane if the device takes no
/// other.
enum class Venue : std::uint8_t {
  kLane,
  kLaneAtRisk,           ///< a known fault says that it crashes now and then, too seldom to be worth a process
  kOwnProcessForSpeed,   ///< its subject is faster there
  kOwnProcessForSafety,  ///< a known fault says that it may crash or hang
};

/// Of one run.
struct RunConditions {
  Stresses stresses = {};
  bool isWatched = true;
  Venue venue = Venue::kLane;
  Sequel sequel = {};
  bool isRerun = false;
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
  bool prefersOwnProcess = false;  ///< in each lane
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

  [[nodiscard]] bool isReady() const { return state == State::kReady; }
};

using Instant = std::chrono::steady_clock::time_point;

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
  std::uint64_t hash = 0;  ///< the fingerprint of the output
  /// Of a request with a sequel. All else here speaks of the run after these.
  std::vector<Instant> endsOfEarlierRuns = {};
  bool isFailedStart = false;  ///< the worker was lost before it got the request

  [[nodiscard]] bool isLoss() const { return outcome == Outcome::kCrash || outcome == Outcome::kTimeout; }
};

/// Requests that give the same one, other than 0, vouch for the same case and operands. These are then sent only once.
using InputsId = std::uint64_t;

}  // namespace gpuconform
