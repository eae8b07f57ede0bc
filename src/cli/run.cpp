#include <fmt/format.h>

#include <cstring>

#include "fixtures/catalog.h"
#include "fixtures/gtest_flags.h"
#include "fixtures/test_run.h"
#include "gpuconform/ops/input_error.h"
#include "src/cli/commands.h"
#include "src/cli/conclusion.h"
#include "src/cli/lanes.h"
#include "src/cli/own_cases.h"
#include "src/cli/run_set_up.h"
#include "src/cli/selection.h"
#include "src/cli/warnings.h"
#include "src/engine/signals.h"
#include "src/report/console.h"
#include "src/report/records.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

void printSummary(const TestRun& run, const RunOptions& options, const Engine& engine) {
  fmt::print("{}", describeTally(run.tally(), options.hasOwnCases() ? "" : run.shares().describe()));
  for (const auto& [device, count] : run.disagreements()) {
    fmt::print("\nDevice {} disagrees with the others in {} of its verdicts.\n", device, withCommas(count));
  }
  for (const KnownFault& fault : engine.ledger().stale()) {
    fmt::print("\n{}", printable(fmt::format("{}: none of its cases in this run fails in that way; is it fixed? ({})\n",
                                             fault.place, fault.reason)));
  }
}

}  // namespace

int runCommand(const RunOptions& options) {
  const Shard shard = Shard::takeFromEnvironment();
  EngineOptions engineOptions = options.forEngine();
  const Tier tier = withPlace("--tier", [&] { return parseName<Tier>(options.tier, "tier"); });
  const Selection selection(options);
  expect(!options.sweeps || options.hasOwnCases(), "--sweep has no shape to vary; add --case or --cases");
  OwnCases ownCases(options);
  RunHeader header = headerOf(engineOptions);
  header.tier = options.hasOwnCases() ? "" : lowercase(options.tier);
  header.shard = shard.index;
  header.shards = shard.count;
  if (tier == Tier::kFull && !options.hasOwnCases()) engineOptions.turns = turnsInFullTier(options.seed);
  Engine engine(std::move(engineOptions));
  Workers workers(options.workers, options.subjects, options.forWorkers());
  workers.keepOnly(selection);
  workers.setManner(options.manner);
  if (options.listsSubjects) {
    if (workers.subjects().empty()) throw CannotTest("no subject matches");
    fmt::print("{}", describeSubjects(workers.subjects()));
    return kAllPassed;
  }
  if (options.sweeps) ownCases.sweep(workers.subjects());
  Warnings idleGlobs;
  const auto casesOf = [&](const IsWanted& isWanted) {
    std::vector<Case> cases = options.hasOwnCases() ? ownCases.all() : builtInCases(tier, options.seed, isWanted);
    idleGlobs = idleSubjectGlobs(options.subjects, workers.subjects(), cases);
    return cases;
  };
  TestRun run(casesOf, workers, engine, shard, options.hasOwnCases() ? Fitting::kNone : Fitting::kToNeeds,
              options.googleTestArguments);
  printWarnings(idleGlobs);
  for (const std::string& pattern : idleFilterPatterns()) {
    printWarnings({fmt::format("--gtest_filter: {} matches no test{}; --gtest_list_tests shows them", quote(pattern),
                               shard.count > 1 ? " of this shard" : "")});
  }
  printWarnings(idleTolerances(engine.tolerances(), workers.offered()));
  if (onlyListsTests()) {
    const bool isContent = run.runAll({});
    run.writeResultFile();
    return isContent ? kAllPassed : kSomethingFailed;
  }

  header.selection = selectionOf(options, ownCases.all());
  if (shard.count > 1) header.subjects = subjectsOf(workers);
  if (options.usesEveryDevice) workers.addOtherDevices();
  const std::string whyNoGpu = openDevices(workers, options, header);
  std::optional<RecordWriter> records = recordsOf(options, header);
  const auto caveatsSoFar = [&] {
    Caveats caveats = caveatsOf(run.tally(), options, engine);
    ownCases.addCaveats(workers, caveats);
    if (shard.count > 1) caveats.rareFaults = engine.ledger().rareFaults();
    return caveats;
  };
  {
    const OnInterruption summary([&](int signal) {
      const std::string progress = run.halt();
      fmt::print("{}{}\nINTERRUPTED by signal {} ({}) after {}: {}.\n", describeTally(run.tally()),
                 run.underWay().describe(), signal, strsignal(signal), progress,
                 describeTotals(run.tally(), caveatsSoFar()));
      std::fflush(stdout);
    });
    fmt::print("{}", describeSetUp(header));
    flushOutput();
    const auto take = [&](const std::vector<Verdict>& verdicts) {
      ownCases.note(verdicts);
      if (!records) return;
      for (const Verdict& verdict : verdicts) records->add(verdict);
    };
    run.runAll(take, [&](Crew& crew, Index cases) { setLanes(crew, cases, options, header); });
  }

  printSummary(run, options, engine);
  printWarnings(idleKnownFaults(engine.ledger().faults(), workers, run.tally()));
  if (const int disabled = countDisabledTests(); disabled > 0) {
    printWarnings({counted(disabled, "test") +
                   " did not run, since a subject's name starts with DISABLED_; add --gtest_also_run_disabled_tests"});
  }
  run.writeResultFile();
  const Caveats caveats = caveatsSoFar();
  const ExitStatus status = conclude(run.tally(), caveats, options.requiresGpu, whyNoGpu);
  flushOutput();
  if (records) {
    records->close(status, caveats);
    writePageOfRun(options.reportFolder);
  }
  return status;
}

}  // namespace gpuconform
