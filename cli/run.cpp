#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/cli/commands.h"
#include "gpuconform/cli/run_set_up.h"
#include "gpuconform/fixtures/catalog.h"
#include "gpuconform/fixtures/test_run.h"
#include "gpuconform/inputs/read_case.h"
#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/text.h"

namespace gpuconform {
namespace {

std::vector<Case> casesOf(const RunOptions& options) {
  const Tier tier = at("--tier", [&] { return parseName<Tier>(options.tier, "tier"); });
  if (!options.hasOwnCases()) return builtInCases(tier, options.seed);
  std::vector<Case> cases;
  std::vector<std::string> notes;
  std::ranges::transform(options.cases, std::back_inserter(cases), readCaseFlag);
  for (const std::string& file : options.caseFiles)
    std::ranges::move(readCaseFile(file, notes), std::back_inserter(cases));
  printNotes(notes);
  return withoutRepeats(std::move(cases));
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
  fmt::print("\n{}: {}{}.\n", failed > 0 || lacksGpu ? "FAILED" : "PASSED", describeTotals(tally),
             tally.checkedOnGpu() == 0 ? ": " + printable(whyNoGpu) : "");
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
    writePageOfRun(options.reportFolder);
  }
  return status;
}

}  // namespace gpuconform
