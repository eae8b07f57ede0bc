#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "src/engine/engine.h"
#include "src/report/exit_status.h"

// Each command takes its options as main.cpp has parsed them, and returns the exit status.

namespace gpuconform {

/// Stops a command with kNothingChecked.
class CannotTest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What decides a verdict on a given output.
struct JudgeOptions {
  std::uint64_t seed = 1;
  std::string tolerancesFile;

  [[nodiscard]] Tolerances loadTolerances() const;
};

/// What decides how subjects run.
struct SubjectOptions : JudgeOptions {
  std::vector<std::string> workers;
  std::vector<std::string> subjects;
  std::string knownFaultsFile;
  bool strict = false;
  int device = WorkerOptions().device;
  double timeout = WorkerOptions().timeout.count();
  bool showsWorkerOutput = false;
  std::string dumpFolder;
  bool traces = false;
  std::vector<std::string> counters;
  Manner manner;

  [[nodiscard]] WorkerOptions forWorkers() const {
    return {device, Seconds(timeout), showsWorkerOutput, traces, counters};
  }
  [[nodiscard]] EngineOptions forEngine() const;
  [[nodiscard]] std::string rerunLine(const Subject& subject, const Sequence& sequence, bool isKnownFault) const;
};

/// What a run and a hunt both have.
struct TestOptions : SubjectOptions {
  std::vector<std::string> ops;
  std::vector<std::string> precisions;
  bool usesEveryDevice = false;
  bool requiresGpu = false;
  std::string reportFolder;
};

inline constexpr int kMostJobs = 16;

struct RunOptions : TestOptions {
  std::vector<std::string> googleTestArguments;
  std::string tier = "default";
  std::vector<std::string> cases;
  std::vector<std::string> caseFiles;
  bool sweeps = false;
  bool listsSubjects = false;
  int jobs = 0;  ///< 0 to choose by the machine

  [[nodiscard]] bool hasOwnCases() const { return !cases.empty() || !caseFiles.empty(); }
};

struct HuntOptions : TestOptions {
  double minutes = 1;
  Index mostCases = std::numeric_limits<Index>::max();
};

struct CheckOptions : JudgeOptions {
  std::string caseText;
  std::string actualFile;
  std::string arithmetic = "ieee";
  bool flushesToZero = false;
  int splits = Traits{}.splits;
  bool json = false;
};

struct ShrinkOptions : SubjectOptions {
  std::string caseText;
};

struct ReportOptions {
  std::vector<std::string> runs;
  std::string outFolder;
  bool markdown = false;
};

struct DiffOptions {
  std::string oldRun;
  std::string newRun;
  bool markdown = false;
};

struct DoctorOptions {
  std::optional<int> device;  ///< all, if empty
  double soakSeconds = 0;
  bool json = false;
  std::string resourceFile;
};

int runCommand(const RunOptions& options);
int huntCommand(const HuntOptions& options);
int checkCommand(const CheckOptions& options);
int shrinkCommand(const ShrinkOptions& options);
int importCommand(const std::vector<std::string>& logs);
int reportCommand(const ReportOptions& options);
int diffCommand(const DiffOptions& options);
int doctorCommand(const DoctorOptions& options);

/// Each with its value, for a shell.
std::vector<std::string> flagsOf(const Manner& manner);

/// Writes the HTML page of the run whose records are in `folder` beside them.
void writePageOfRun(const std::string& folder);

/// Reads the value of a --case flag, and prints the notes on it.
Case readCaseFlag(const std::string& text);
void printNotes(const std::vector<std::string>& notes);

/// Throws an InputError if anything that was printed has not reached standard output.
void flushOutput();

}  // namespace gpuconform
