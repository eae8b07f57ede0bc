#include "src/doctor/worker_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuconform/ops/input_error.h"
#include "src/engine/engine.h"
#include "src/inputs/read_case.h"

namespace gpuconform::doctor {
namespace {

struct LibraryCase {
  const char* library;
  const char* subject;
  const char* text;
};

constexpr const char* kGemm = "gemm float m=128 n=96 k=256";
constexpr std::array<LibraryCase, 5> kCases = {{
    {"cublas", "cublas", kGemm},
    {"cublaslt", "cublaslt", kGemm},
    {"cusparse", "cusparse", "spmv float m=1000 k=1000 density=0.02"},
    {"cudnn", "cudnn_algo1", "conv_backward_filter float n=4 c=3 h=16 w=16 k=8 r=3 s=3"},
    {"thrust", "thrust", kGemm},
}};

// Throws StepFailed unless the CUDA worker starts and opens the device.
std::unique_ptr<Workers> openWorker(const WorkerOptions& options) try {
  std::vector<std::string> subjects;
  for (const LibraryCase& each : kCases) subjects.emplace_back(each.subject);
  auto workers = std::make_unique<Workers>(std::vector<std::string>{}, subjects, options);
  if (workers->subjects().empty()) throw StepFailed(Trouble::kNotRun, workers->whyNoGpuWorker());
  const Opening& opening = workers->subjects().front().worker->open();
  if (!opening.isReady()) throw StepFailed(Trouble::kNotRun, opening.reason);
  return workers;
} catch (const InputError& error) {
  throw StepFailed(Trouble::kNotRun, error.what());
}

Trouble troubleOf(const Verdict& verdict) {
  if (verdict.status == Status::kCrash) return Trouble::kCrash;
  if (verdict.status == Status::kTimeout) return Trouble::kHang;
  if (verdict.status != Status::kFail) return Trouble::kNotRun;
  return verdict.hash ? Trouble::kWrongResult : Trouble::kError;
}

void judgeCase(const LibraryCase& libraryCase, const Workers& workers, Engine& engine) {
  std::vector<std::string> notes;
  const Case anyCase = readCase(libraryCase.text, notes);
  const auto subject = std::ranges::find_if(workers.subjects(), [&](const Subject& each) {
    return each.info.name == libraryCase.subject && each.takes(anyCase);
  });
  if (subject == workers.subjects().end()) throw StepFailed(Trouble::kNotRun, "the CUDA worker has no such subject");

  const std::vector<Verdict> verdicts = engine.test(*subject, anyCase);
  const auto failed = std::ranges::find_if(verdicts, failsTheRun, &Verdict::status);
  if (failed == verdicts.end() && std::ranges::any_of(verdicts, wasChecked, &Verdict::status)) return;
  const Verdict& verdict = failed == verdicts.end() ? verdicts.front() : *failed;
  throw StepFailed(troubleOf(verdict),
                   fmt::format("{} on '{}': {}{}", libraryCase.subject, verdict.caseText, verdict.reason,
                               verdict.cause ? "; likely cause: " + verdict.cause->text : ""));
}

// In a worker of its own, so that a profiler's failure is not taken for the GPU's.
void askForProbes(DeviceExamination& device, WorkerOptions options) {
  options.traces = true;
  options.counters = {"sm__cycles_elapsed.sum"};
  const auto problem = problemOf([&] {
    const auto workers = openWorker(options);
    const Opening& opening = workers->subjects().front().worker->open();
    device.trace = {opening.whyNoTrace.empty(), opening.whyNoTrace};
    device.counters = {opening.whyNoCounters.empty(), opening.whyNoCounters};
  });
  if (problem) device.trace = device.counters = {false, problem->detail};
}

}  // namespace

void checkThroughWorker(DeviceExamination& device) {
  WorkerOptions options;
  options.device = device.number;
  const auto problem = problemOf([&] {
    const auto workers = openWorker(options);
    // A fault that a library has on every machine says nothing about this one.
    Engine engine({.knownFaults = builtInKnownFaults()});
    for (const LibraryCase& each : kCases) {
      device.checks.push_back({each.library, problemOf([&] { judgeCase(each, *workers, engine); })});
      if (device.hasHung()) return;
    }
  });
  if (problem) return device.checks.push_back({"libraries", problem});
  if (!device.hasHung()) askForProbes(device, options);
}

}  // namespace gpuconform::doctor
