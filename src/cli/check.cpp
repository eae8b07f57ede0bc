#include "src/engine/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpuconform/ops/input_error.h"
#include "src/cli/commands.h"
#include "src/cli/warnings.h"
#include "src/inputs/read_case.h"
#include "src/inputs/source.h"
#include "src/oracle/oracle.h"
#include "src/report/caveats.h"
#include "src/report/console.h"
#include "src/report/records.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// A result from elsewhere has seldom seen our generated inputs, so a forgotten file would look like a fault.
void noteGeneratedInputs(const Case& anyCase) {
  for (const Operand& input : operandsOf(anyCase)) {
    if (input.isRead() && input.source.empty())
      printNotes({fmt::format("{0} is generated from the seed; add {0}=FILE to use your own", input.name)});
  }
}

void warnOfIdleTolerances(const Tolerances& tolerances, const Case& anyCase, const Traits& traits) {
  const SubjectInfo checked{.name = "check",
                            .op = std::string(opNameOf(anyCase)),
                            .precision = precisionOf(anyCase),
                            .traits = traits,
                            .hasVariants = false};
  printWarnings(idleTolerances(tolerances, {{checked, nullptr}}));
}

void noteLoosenings(const CheckOptions& options, const Tolerances& tolerances, const Verdict& verdict) {
  std::vector<std::string> loosenings = looseningsIn(verdict.traits);
  if (isAnyLoosened(tolerances.lookup(verdict.op, verdict.precision, verdict.subject))) {
    loosenings.push_back(options.tolerancesFile);
  }
  if (!loosenings.empty())
    fmt::print("  rule loosened by: {}\n", printable(fmt::to_string(fmt::join(loosenings, ", "))));
}

}  // namespace

int checkCommand(const CheckOptions& options) {
  const Traits traits{
      .arithmetic = withPlace("--class", [&] { return parseName<Arithmetic>(options.arithmetic, "class"); }),
      .flushesToZero = options.flushesToZero,
      .splits = options.splits};
  const Tolerances tolerances = options.loadTolerances();
  const Case anyCase = readCaseFlag(options.caseText);
  noteGeneratedInputs(anyCase);
  warnOfIdleTolerances(tolerances, anyCase, traits);
  const Precision outputType = outputTypeOf(anyCase);
  const Loaded actual = withPlace("--actual", [&] { return loadSource(options.actualFile, outputType); });
  if (actual.rounded) printNotes({fmt::format("{}: values are rounded to {}", options.actualFile, nameOf(outputType))});

  std::vector<Array> operands = makeInputs(anyCase, options.seed);
  Verdict verdict = withPlace(
      options.actualFile, [&] { return checkResult(anyCase, std::move(operands), actual.array, tolerances, traits); });
  skipIfEmpty(anyCase, verdict);
  if (options.json) {
    fmt::print("{}\n", toJson(verdict));
  } else if (verdict.status == Status::kPass) {
    fmt::print("pass: {}\n  {}\n", printable(verdict.caseText), describePass(verdict));
    noteLoosenings(options, tolerances, verdict);
  } else {
    fmt::print("{}: {}", nameOf(verdict.status), printable(verdict.caseText + "\n" + describe(verdict)));
  }
  if (!wasChecked(verdict.status)) return kNothingChecked;
  return failsTheRun(verdict.status) ? kSomethingFailed : kAllPassed;
}

}  // namespace gpuconform
