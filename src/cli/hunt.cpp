#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <future>

#include "fixtures/random_cases.h"
#include "src/cli/conclusion.h"
#include "src/cli/hunt_findings.h"
#include "src/cli/run_set_up.h"
#include "src/cli/selection.h"
#include "src/cli/warnings.h"
#include "src/engine/hunt/hunter.h"
#include "src/engine/signals.h"
#include "src/report/console.h"
#include "src/report/progress_bar.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

using Clock = std::chrono::steady_clock;

std::string describeLeftOut(const Hunt& hunt) {
  std::string text;
  for (const auto& [fault, count] : hunt.leftOut) {
    text += fmt::format("\n{}: {} left out as they may crash or hang; --strict tries them\n", printable(fault->place),
                        counted(count, "run"));
  }
  return text;
}

// Shows and stores what the hunters bring. Every function needs the hunt's mutex held.
class HuntLog {
 public:
  HuntLog(Hunt& hunt, const HuntOptions& options, std::optional<RecordWriter> records)
      : hunt_(hunt), options_(options), records_(std::move(records)) {
    hunt.onVerdict = std::bind_front(&HuntLog::count, this);
    hunt.onFailure = std::bind_front(&HuntLog::keep, this);
    hunt.onUnreduced = std::bind_front(&HuntLog::saveCases, this);
    saveCases();
  }
  HuntLog(const HuntLog&) = delete;
  HuntLog& operator=(const HuntLog&) = delete;

  [[nodiscard]] const Tally& tally() const { return tally_; }

  void finish() {
    progress_.erase();
    for (const auto& [hunter, failure] : std::exchange(hunt_.unreduced, {})) {
      hunt_.findings.add(failure, failure, {});
      if (records_) records_->add(failure.verdict);
    }
    saveCases();
    if (records_) writeFoundFaults(hunt_.findings, options_.reportFolder);
    const double seconds = Seconds(Clock::now() - start_).count();
    const std::string pace =
        fmt::format("\nTried {} in {:.0f} s: {}, {} a second.\n", counted(hunt_.cases, "case"), seconds,
                    counted(hunt_.runs, "run"), withCommas(std::llround(static_cast<double>(hunt_.runs) / seconds)));
    fmt::print("{}{}{}", describeChecks(tally_, pace), describeLeftOut(hunt_), describeFindings(hunt_.findings));
  }

  void close(ExitStatus status, const Caveats& caveats) {
    if (records_) records_->close(status, caveats);
  }

 private:
  void saveCases() const {
    if (records_) writeFoundCases(hunt_, options_.reportFolder);
  }

  void count(const Verdict& verdict) {
    tally_.add(verdict);
    const Clock::duration budget = hunt_.deadline - start_;
    const Clock::duration spent = std::min(Clock::now() - start_, budget);
    progress_.draw(spent.count() >> 10, budget.count() >> 10, [&] {
      return fmt::format("{:.0f} of {:.0f} s, {}, {}, {}", Seconds(spent).count(), Seconds(budget).count(),
                         counted(hunt_.cases, "case"), counted(hunt_.runs, "run"),
                         counted(std::ssize(hunt_.findings.all()), "finding"));
    });
  }

  void keep(const Finding& finding, const Verdict& failure) {
    constexpr Index kRecordsOfFinding = 20;
    if (records_ && finding.count <= kRecordsOfFinding) records_->add(failure);
    if (finding.count > 1) return;
    saveCases();
    progress_.erase();
    fmt::print("{}",
               printable(fmt::format("found: {}\n  rerun: {}\n", headlineOf(finding), finding.smallest.verdict.rerun)));
    flushOutput();
  }

  Hunt& hunt_;
  const HuntOptions& options_;
  std::optional<RecordWriter> records_;
  Clock::time_point start_ = Clock::now();
  Tally tally_;
  ProgressBar progress_{stdout};
};

// The subjects as the crew's workers run them, less those whose device is absent.
std::vector<Subject> subjectsOf(const Crew& crew, const Workers& workers) {
  std::vector<Subject> subjects;
  for (const Subject& subject : workers.subjects()) {
    const auto member = crew.members.find(subject.worker);
    if (member != crew.members.end() && member->second->open().isReady())
      subjects.push_back({subject.info, member->second});
  }
  return subjects;
}

void huntOnEachDevice(Hunt& hunt, const Workers& workers, bool namesDevices) {
  const std::vector<Crew> crews = workers.crews();
  std::vector<std::future<void>> hunters;
  for (const Crew& crew : crews) {
    const std::vector<Subject> subjects = subjectsOf(crew, workers);
    if (subjects.empty()) continue;
    hunters.push_back(std::async(std::launch::async, [&hunt, &crew, subjects, namesDevices] {
      try {
        Hunter(hunt, subjects, namesDevices ? crew.device : std::nullopt).run();
      } catch (...) {
        hunt.isStopping = true;
        throw;
      }
      for (const auto& [named, worker] : crew.members) worker->leaveThread();
    }));
  }
  for (std::future<void>& hunter : hunters) hunter.get();
}

// A hunt that ends before it has come to a subject says nothing of it.
void addUnreached(const Workers& workers, const Tally& tally, Caveats& caveats) {
  std::vector<std::string> unreached;
  for (const auto& [info, worker, manner] : workers.subjects()) {
    const auto ofOp = tally.cells().find(info.op);
    const bool isReached = ofOp != tally.cells().end() && ofOp->second.contains(info.name) &&
                           ofOp->second.at(info.name).contains(info.precision);
    if (!isReached && worker->open().isReady())
      unreached.push_back(fmt::format("{} for {} {}", info.name, info.op, nameOf(info.precision)));
  }
  if (unreached.empty()) return;
  caveats.gaps.insert(
      fmt::format("No case came to {}, first {}; hunt for longer, or select fewer. No case has over 64 MiB.",
                  counted(std::ssize(unreached), "subject"), unreached.front()));
}

}  // namespace

int huntCommand(const HuntOptions& options) {
  const EngineOptions engineOptions = options.forEngine();
  const Selection selection(options);
  WorkerOptions tracing = options.forWorkers();
  tracing.traces = true;  // where that works: new kernels steer the hunt
  Workers workers(options.workers, options.subjects, tracing);
  printWarnings(unmatchedSubjectGlobs(options.subjects, workers.subjects()));
  workers.keepOnly(selection);
  Engine engine(engineOptions);
  printWarnings(idleTolerances(engine.tolerances(), workers.offered()));
  if (options.usesEveryDevice) workers.addOtherDevices();
  RunHeader header = headerOf(engineOptions);
  header.selection = trim(fmt::format("hunt {}", fmt::join(selectingFlagsOf(options), " ")));
  const std::string whyNoGpu = openDevices(workers, options, header);

  const auto budget = std::chrono::duration_cast<Clock::duration>(Seconds(60 * options.minutes));
  Hunt hunt{engine, options.seed, terrainOf, Clock::now() + budget, options.mostCases};
  HuntLog log(hunt, options, recordsOf(options, header));
  {
    const OnInterruption summary([&](int signal) {
      hunt.mutex.lock();  // for good
      log.finish();
      fmt::print("\nINTERRUPTED by signal {} ({}): {}.\n", signal, strsignal(signal),
                 describeTotals(log.tally(), caveatsOf(log.tally(), options, engine)));
      std::fflush(stdout);
    });
    fmt::print("{}", describeSetUp(header));
    flushOutput();
    huntOnEachDevice(hunt, workers, options.usesEveryDevice);
  }
  log.finish();
  Caveats caveats = caveatsOf(log.tally(), options, engine);
  for (const auto& [fault, count] : hunt.leftOut) caveats.looseningFiles.insert(fault->fileName);
  addUnreached(workers, log.tally(), caveats);
  const ExitStatus status = conclude(log.tally(), caveats, options.requiresGpu, whyNoGpu);
  log.close(status, caveats);
  return status;
}

}  // namespace gpuconform
