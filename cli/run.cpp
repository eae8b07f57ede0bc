#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>

#include "gpuconform/cli/commands.h"
#include "gpuconform/fixtures/catalog.h"
#include "gpuconform/fixtures/test_run.h"
#include "gpuconform/inputs/memory_need.h"
#include "gpuconform/inputs/source.h"
#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/hash.h"
#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/text.h"
#include "gpuconform/reference/cpu.h"

namespace gpuconform {
namespace {

bool hasOwnCases(const RunOptions& options) { return !options.cases.empty() || !options.caseFiles.empty(); }

std::vector<Case> casesOf(const RunOptions& options) {
  const Tier tier = at("--tier", [&] { return parseName<Tier>(options.tier, "tier"); });
  if (!hasOwnCases(options)) return builtInCases(tier, options.seed);
  std::vector<Case> cases;
  std::vector<std::string> notes;
  std::ranges::transform(options.cases, std::back_inserter(cases), readCaseFlag);
  for (const std::string& file : options.caseFiles)
    std::ranges::move(readCaseFile(file, notes), std::back_inserter(cases));
  printNotes(notes);
  return withoutRepeats(std::move(cases));
}

// Opens the devices. Returns why no GPU is among them, if none is.
std::string openDevices(const Workers& workers, const RunOptions& options, RunHeader& header) {
  std::string whyNoGpu = workers.whyNoGpuWorker();
  if (!whyNoGpu.empty() && options.subjects.empty() && hasNvidiaHardware()) {
    throw CannotTest("an NVIDIA GPU is present, but " + whyNoGpu);
  }
  if (workers.subjects().empty())
    throw CannotTest("nothing was checked: no subject matches; --gtest_list_tests shows them. " + whyNoGpu);
  for (const std::string& glob : options.subjects) {
    const auto matches = [&](const Subject& subject) { return matchesGlob(glob, subject.info.name); };
    if (std::ranges::none_of(workers.subjects(), matches)) printNotes({"no subject matches " + quote(glob)});
  }
  std::vector<std::string> notes;
  for (WorkerClient* worker : workers.onEveryDevice()) {
    const Opening& opening = worker->open();
    const std::string number = std::to_string(worker->options().device);
    if (opening.state == Opening::State::kBroken) {
      throw CannotTest((options.usesEveryDevice ? "device " + number : "the device") +
                       " cannot be used: " + opening.reason);
    }
    if (opening.state == Opening::State::kAbsent) whyNoGpu = opening.reason;
    if (opening.state == Opening::State::kReady && worker->usesGpu()) {
      header.devices.push_back(opening.device);
      if (options.usesEveryDevice) header.devices.back()["index"] = number;
      if (!opening.whyNoTrace.empty()) notes.push_back("--trace is not available: " + opening.whyNoTrace);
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

std::string selectionOf(const RunOptions& options, const std::vector<Case>& cases) {
  std::vector<std::string> words;
  for (const std::string& glob : options.subjects) words.push_back("--subject " + shellWord(glob));
  if (const std::string filter = TestRun::filter(); filter != "*")
    words.push_back("--gtest_filter=" + shellWord(filter));
  if (hasOwnCases(options)) {
    std::uint64_t hash = 0;
    for (const Case& anyCase : cases) hash = hashOf(hash, caseText(anyCase));
    words.push_back(fmt::format("own cases {:016x}", hash));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

RunHeader headerOf(const RunOptions& options, const EngineOptions& engine, Shard shard) {
  RunHeader header;
  header.program = GPUCONFORM_VERSION;
  header.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  header.seed = options.seed;
  header.tier = hasOwnCases(options) ? "" : lowercase(options.tier);
  header.shard = shard.index;
  header.shards = shard.count;
  header.tolerances = engine.tolerances.summary();
  header.cpu = describeCpu();
  header.environment = numericEnvironment();
  return header;
}

// The full tier waits much for libraries that compile, or launch a kernel per batch entry. Each further job has a
// process of its own, so it needs cores and memory, and it would disturb what probes measure.
int jobsFor(const RunOptions& options, const RunHeader& header, const Workers& workers) {
  constexpr double kBytesPerJob = 0x1p34;
  if (options.jobs > 0) return options.jobs;
  if (header.tier != "full" || !options.workers.empty() || options.traces || !options.counters.empty()) return 1;
  const double ofHost = std::min(std::thread::hardware_concurrency() / 4.0, memoryLimit() / kBytesPerJob);
  double jobs = std::min(4.0, ofHost / std::max<double>(1, static_cast<double>(header.devices.size())));
  for (WorkerClient* worker : workers.onEveryDevice()) {
    if (worker->usesGpu()) jobs = std::min(jobs, worker->open().memoryBytes / kBytesPerJob);
  }
  return std::max(static_cast<int>(jobs), 1);
}

ExitStatus conclude(const Tally& tally, bool requiresGpu, const std::string& whyNoGpu) {
  const Index checked = tally.total().where(wasChecked);
  const Index failed = tally.total().where(failsTheRun);
  if (checked == 0) {
    const bool selectedAny = !tally.cells().empty();
    fmt::print("\nNOTHING CHECKED: {}. No GPU was tested.\n",
               selectedAny ? "every selected test was skipped or unsupported"
                           : "no test matches the filter, the subjects and the cases");
    return kNothingChecked;
  }
  const bool lacksGpu = requiresGpu && tally.checkedOnGpu() == 0;
  const Index known = tally.total()[Status::kKnownFault];
  fmt::print("\n{}: {} verdicts, {} failed{}. {}.\n", failed > 0 || lacksGpu ? "FAILED" : "PASSED", withCommas(checked),
             withCommas(failed), known == 0 ? "" : fmt::format(", {} known faults", withCommas(known)),
             tally.checkedOnGpu() == 0 ? "No GPU was tested: " + printable(whyNoGpu)
                                       : withCommas(tally.checkedOnGpu()) + " ran on the GPU");
  if (failed > 0) return kSomethingFailed;
  return lacksGpu ? kNothingChecked : kAllPassed;
}

}  // namespace

int runCommand(const RunOptions& options) {
  const Shard shard = Shard::takeFromEnvironment();
  EngineOptions engineOptions = options.forEngine();
  const std::vector<Case> cases = casesOf(options);
  RunHeader header = headerOf(options, engineOptions, shard);
  Engine engine(std::move(engineOptions));
  Workers workers(options.workers, options.subjects, options.forWorkers());
  TestRun run(cases, workers, engine, shard, options.googleTestArguments);
  if (TestRun::onlyLists()) return run.runAll(nullptr) ? kAllPassed : kSomethingFailed;

  header.selection = selectionOf(options, cases);
  if (options.usesEveryDevice) workers.addOtherDevices();
  const std::string whyNoGpu = openDevices(workers, options, header);
  std::optional<RecordWriter> records;
  if (!options.reportFolder.empty()) records.emplace(options.reportFolder, header);
  if (records && !records->movedAside().empty())
    printNotes({"the records of an earlier run are now in " + records->movedAside()});
  fmt::print("{}", describeSetUp(header));
  std::fflush(stdout);

  run.runAll(records ? &*records : nullptr, jobsFor(options, header, workers));

  fmt::print("{}", describeTally(run.tally()));
  for (const auto& [device, count] : run.disagreements()) {
    fmt::print("\nDevice {} disagrees with the others in {} of its verdicts.\n", device, withCommas(count));
  }
  for (const KnownFault& fault : engine.staleKnownFaults()) {
    fmt::print("\n{}", printable(fmt::format("{}: none of its cases in this run fails; is it fixed? ({})\n",
                                             fault.place, fault.reason)));
  }
  const ExitStatus status = conclude(run.tally(), options.requiresGpu, whyNoGpu);
  if (records) {
    records->close(status);
    std::fflush(stdout);
    printNotes({"the report is " + writePageOfRun(options.reportFolder)});
  }
  return status;
}

}  // namespace gpuconform
