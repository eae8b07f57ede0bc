#include "src/engine/shrink.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/cli/commands.h"
#include "src/cli/warnings.h"
#include "src/report/console.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

const Subject& onlySubjectFor(const Case& anyCase, const Workers& workers) {
  const auto fits = [&](const Subject& subject) { return subject.takes(anyCase); };
  const auto count = std::ranges::count_if(workers.subjects(), fits);
  expect(count == 1, fmt::format("--subject matches {} subjects for this op and precision; name one", count));
  return *std::ranges::find_if(workers.subjects(), fits);
}

}  // namespace

int shrinkCommand(const ShrinkOptions& options) {
  const Case original = readCaseFlag(options.caseText);
  EngineOptions explaining = options.forEngine();
  explaining.strict = true;  // a known fault is as worth shrinking as any
  explaining.rerunLine = [&](const Subject& subject, const Sequence& sequence, bool /*isKnownFault*/) {
    return options.rerunLine(subject, sequence, true);
  };
  EngineOptions searching = explaining;
  searching.diagnoses = false;
  searching.dumpFolder.clear();
  Workers workers(options.workers, options.subjects, options.forWorkers());
  workers.setManner(options.manner);
  printWarnings(idleSubjectGlobs(options.subjects, workers.subjects(), {original}));
  printWarnings(idleTolerances(explaining.tolerances, workers.offered()));
  const Subject& subject = onlySubjectFor(original, workers);

  Engine engine(searching);
  const std::vector<Verdict> verdicts = engine.test(subject, original);
  const auto failure = std::ranges::find_if(verdicts, failsTheRun, &Verdict::status);
  if (failure == verdicts.end()) {
    const Verdict& first = verdicts.front();
    throw CannotTest(fmt::format("there is nothing to shrink: the verdict on this case is {}. {}", nameOf(first.status),
                                 first.reason));
  }
  const auto isAlike = [&](const Verdict& verdict) { return failsAlike(*failure, verdict); };
  const auto stillFails = [&](const Case& candidate) {
    const bool fails = std::ranges::any_of(engine.test(subject, candidate), isAlike);
    if (fails) fmt::print(stderr, "still fails: {}\n", printable(caseText(candidate)));
    return fails;
  };
  const Case smallest = shrink(original, stillFails, subject.info.traits.needs);

  fmt::print("smallest failing case: {}\n", printable(caseText(smallest)));
  const std::vector<Verdict> explained = Engine(explaining).test(subject, smallest);
  if (const auto shown = std::ranges::find_if(explained, isAlike); shown != explained.end()) {
    fmt::print("{}", printable(describe(*shown)));
  } else {
    fmt::print("  it fails on some runs only\n  rerun: {}\n",
               printable(options.rerunLine(subject, {{subject.info.name}, {smallest}}, true)));
  }
  return kSomethingFailed;
}

}  // namespace gpuconform
