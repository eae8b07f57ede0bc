#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/precision.h"
#include "gpuconform/ops/stress.h"
#include "gpuconform/ops/trace.h"
#include "gpuconform/ops/traits.h"

namespace gpuconform {

enum class Status : std::uint8_t {
  kPass,
  kFail,
  kCrash,
  kTimeout,
  kReferenceFault,
  kKnownFault,
  kUnsupported,
  kSkipped
};
inline Names namesOf(Status /*tag*/) {
  return {"pass", "fail", "crash", "timeout", "reference_fault", "known_fault", "unsupported", "skipped"};
}

inline bool failsTheRun(Status status) {
  using enum Status;
  return status == kFail || status == kCrash || status == kTimeout || status == kReferenceFault;
}
inline bool wasChecked(Status status) { return status != Status::kUnsupported && status != Status::kSkipped; }

/// Why an output is wrong: a hypothesis that was tested and explains it.
struct Cause {
  std::string id;  ///< stable, for records and grouping: "inputs_rounded"
  std::string text;
};

// The causes that a check names by itself.
inline const Cause kStrayWrite = {"stray_write", "a write outside the output"};
inline const Cause kInputChanged = {"input_changed", "a write to an input"};
inline const Cause kNeverWritten = {"never_written", "the code does not write these elements"};
inline const Cause kNotRepeatable = {"not_repeatable", "an order of operations that varies, as with atomics or a race"};
inline const Cause kFailedStart = {"failed_start", "the worker did not start again, so the subject has not run"};

/// Where the bad elements of an output lie: a coarse grid over its last axis (columns) and all others (rows).
struct BadMap {
  Index rows = 0;  ///< of the output
  Index columns = 0;

  /// A string for each row of the grid, and a digit for each cell: 0 if none of its elements is bad, up to 9 if all
  /// are.
  std::vector<std::string> cells;
};

/// What one subject's output on one case was found to be, and the evidence.
struct Verdict {
  std::string op;
  Precision precision = Precision::kFloat;
  std::string subject;
  std::string variant;
  std::string caseText;
  Traits traits;
  bool onGpu = false;
  Index sumLength = 0;

  Status status = Status::kPass;
  std::string reason;                ///< one line: what is wrong, or why nothing was checked; on a pass, a remark
  std::vector<std::string> details;  ///< further lines on a failure
  std::optional<double> error;       ///< the one that comes closest to its threshold, or lies furthest beyond it
  std::optional<double> threshold;
  std::optional<double> bits;  ///< of the significand that the result keeps, on random data
  /// On a pass: the largest error that would have passed too, relative to the RMS of the result.
  std::optional<double> blindSpot;
  std::optional<Cause> cause;
  bool isMisaligned = false;          ///< what the worker says of a crash
  std::optional<std::uint64_t> hash;  ///< of the output
  std::optional<bool> repeats;        ///< whether a rerun gave the same bits
  double seconds = 0;  ///< from the previous verdict, so the first on a case includes any wait for its reference
  std::string rerun;   ///< the command that repeats a failure
  std::optional<BadMap> map;
  std::optional<int> device;  ///< its number, in a run on several
  Trace trace;                ///< of the first run
  Stresses stresses;
  std::vector<std::string> earlierCases;  ///< that must run before it for a failure to show
  std::vector<std::string> rareFaults;    ///< the ids of the known faults whose max_share it has used

  /// Empty without a cause.
  [[nodiscard]] std::string causeId() const { return cause ? cause->id : ""; }
};

/// One line on how close a pass was, and on what it cannot have seen.
std::string describePass(const Verdict& verdict);

/// The lines that explain a failure, each indented.
std::string describe(const Verdict& verdict);

}  // namespace gpuconform
