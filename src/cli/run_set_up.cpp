#include "src/cli/run_set_up.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>

#include "fixtures/gtest_flags.h"
#include "gpuconform/ops/case_text.h"
#include "src/support/cpu.h"
#include "src/support/hash.h"
#include "src/support/text.h"

namespace gpuconform {

std::string openDevices(const Workers& workers, const TestOptions& options, RunHeader& header) {
  std::string whyNoGpu = workers.whyNoGpuWorker();
  if (!whyNoGpu.empty() && options.subjects.empty() && hasNvidiaHardware()) {
    throw CannotTest("an NVIDIA GPU is present, but " + whyNoGpu);
  }
  if (workers.subjects().empty())
    throw CannotTest("nothing was checked: no subject matches; --list-subjects shows them. " + whyNoGpu);
  std::vector<std::string> notes;
  for (WorkerClient* worker : workers.onEveryDevice()) {
    const Opening& opening = worker->open();
    const std::string number = std::to_string(worker->options().device);
    if (opening.state == Opening::State::kBroken) {
      throw CannotTest((options.usesEveryDevice ? "device " + number : "the device") +
                       " cannot be used: " + opening.reason);
    }
    if (opening.state == Opening::State::kAbsent) whyNoGpu = opening.reason;
    if (opening.isReady() && worker->usesGpu()) {
      header.devices.push_back(opening.device);
      if (options.usesEveryDevice) header.devices.back()["index"] = number;
      if (options.traces && !opening.whyNoTrace.empty())
        notes.push_back("--trace is not available: " + opening.whyNoTrace);
      if (!opening.whyNoCounters.empty()) notes.push_back("--counters is not available: " + opening.whyNoCounters);
    }
    for (const Library& library : opening.libraries) {
      const auto isSame = [&](const auto& other) {
        return other.name == library.name && other.version == library.version;
      };
      if (std::ranges::none_of(header.libraries, isSame))
        header.libraries.push_back({library.name, library.version, library.path});
    }
  }
  if (header.devices.empty() && (options.traces || !options.counters.empty())) {
    notes.emplace_back("--trace and --counters need a GPU, and none is in use");
  }
  printNotes(notes);
  if (!header.devices.empty()) return "the selected tests have no case for it";
  if (whyNoGpu.empty()) whyNoGpu = "the selected subjects run on the host";
  if (options.requiresGpu) throw CannotTest("a GPU is required, but " + whyNoGpu);
  return whyNoGpu;
}

std::vector<std::string> selectingFlagsOf(const TestOptions& options) {
  std::vector<std::string> words = flagsOf(options.manner);
  for (const std::string& glob : options.subjects) words.push_back("--subject " + shellWord(glob));
  for (const std::string& glob : options.ops) words.push_back("--op " + shellWord(glob));
  for (const std::string& glob : options.precisions) words.push_back("--precision " + shellWord(glob));
  return words;
}

std::string selectionOf(const RunOptions& options, const std::vector<Case>& cases) {
  std::vector<std::string> words = selectingFlagsOf(options);
  if (const std::string filter = testFilter(); filter != "*") words.push_back("--gtest_filter=" + shellWord(filter));
  if (repeatsZeroTimes()) words.emplace_back("--gtest_repeat=0");
  if (options.hasOwnCases()) {
    std::uint64_t hash = 0;
    for (const Case& anyCase : cases) hash = hashOf(hash, caseText(anyCase));
    words.push_back(fmt::format("own cases {:016x}", hash));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::set<std::string> subjectsOf(const Workers& workers) {
  std::set<std::string> subjects;
  for (const Subject& subject : workers.subjects())
    subjects.insert(fmt::format("{} {} {}", subject.info.name, subject.info.op, nameOf(subject.info.precision)));
  return subjects;
}

RunHeader headerOf(const EngineOptions& engine) {
  RunHeader header;
  header.program = GPUCONFORM_VERSION;
  header.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  header.seed = engine.seed;
  header.tolerances = engine.tolerances.summary();
  header.cpu = describeCpu();
  header.environment = numericEnvironment();
  return header;
}

std::optional<RecordWriter> recordsOf(const TestOptions& options, const RunHeader& header) {
  if (options.reportFolder.empty()) return std::nullopt;
  RecordWriter records(options.reportFolder, header);
  if (!records.movedAside().empty()) printNotes({"the records of an earlier run are now in " + records.movedAside()});
  return records;
}

}  // namespace gpuconform
