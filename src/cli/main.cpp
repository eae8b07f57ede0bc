#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "gpuconform/ops/input_error.h"
#include "src/cli/commands.h"
#include "src/engine/signals.h"
#include "src/report/console.h"
#include "src/support/storage.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

constexpr const char* kExamples =
    R"(GoogleTest's flags work too: --gtest_filter, --gtest_list_tests, --gtest_output=xml, --gtest_repeat and the rest.

Examples:
  gpuconform --require-gpu                              everything; fails if there is no GPU
  gpuconform --op spgemm --precision double             one op in one precision
  gpuconform --subject 'cudnn*' --tier full             one library, with real workloads
  gpuconform --case 'gemm float m=64 n=33 k=1966 trans=nt'
  gpuconform --worker ./my_worker --report results      your own kernels, with records

Exit status: 0 all that ran passed; 1 something failed; 2 bad usage or input;
             3 nothing or too little was checked, or a required GPU is missing.)";

// CLI11 would wrap a negative seed around, and let NaN through a range.
const CLI::Validator kWholeNumber(
    [](const std::string& text) {
      return parseInteger(text).value_or(-1) >= 0 ? "" : quote(text) + " is not a whole number from 0 up";
    },
    "");
const CLI::Validator kPositiveNumber(
    [](const std::string& text) {
      const double value = parseReal(text).value_or(0);
      return value > 0 && value <= 1e6 ? "" : quote(text) + " is not a number above 0, up to 1e6";
    },
    "");

// CTest says "id:1,slots:1" to a test that asks for one of its gpus. A launcher may have acted on that already.
int deviceAllottedByCtest() {
  const char* allotment = std::getenv("CTEST_RESOURCE_GROUP_0_GPUS");
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (allotment == nullptr || (visible != nullptr && split(visible, ',').size() == 1)) return 0;
  return static_cast<int>(parseInteger(split(split(allotment, ',').front(), ':').back()).value_or(0));
}

void addJudgeOptions(CLI::App& command, JudgeOptions& options) {
  command.add_option("--seed", options.seed, "Fixes the generated inputs (default 1)")
      ->type_name("N")
      ->check(kWholeNumber)
      ->envname("GPUCONFORM_SEED");
  command.add_option("--tolerances", options.tolerancesFile, "Thresholds to lay over the built-in ones")
      ->type_name("FILE");
}

void addSubjectOptions(CLI::App& command, SubjectOptions& options) {
  command.add_option("--subject", options.subjects, "Test these subjects only; may be repeated")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  command.add_option("--worker", options.workers, "Use this worker in place of the built-in ones; may be repeated")
      ->type_name("COMMAND")
      ->allow_extra_args(false);
  addJudgeOptions(command, options);
  command.add_option("--known-faults", options.knownFaultsFile, "Known faults to add to the built-in ones")
      ->type_name("FILE");
  command.add_flag("--strict", options.strict, "Fail on known faults too");
  command
      .add_option("--timeout", options.timeout, fmt::format("For one run of a subject (default {})", options.timeout))
      ->type_name("SECONDS")
      ->check(kPositiveNumber);
  command.add_flag("--show-worker-output", options.showsWorkerOutput, "Pass on what workers print");
  command.add_option("--dump", options.dumpFolder, "Save the inputs and outputs of failures here")->type_name("DIR");
}

// What a hunt chooses by itself.
void addMannerOptions(CLI::App& command, SubjectOptions& options) {
  Manner& manner = options.manner;
  CLI::Option* variant =
      command.add_option("--variant", manner.variant, "Test this variant only; its name may carry options")
          ->type_name("NAME");
  command.add_option("--draw", manner.draw, "Test variants that N draws from the subjects' options")
      ->type_name("N")
      ->check(kWholeNumber)
      ->excludes(variant);
  const auto chooseStresses = [&manner](const std::vector<std::string>& names) {
    manner.stresses = withPlace("--stress", [&] { return Stresses::named(names, "stress"); });
  };
  command
      .add_option_function<std::vector<std::string>>("--stress", chooseStresses,
                                                     fmt::format("Any of {}", fmt::join(namesOf(Stress{}), ",")))
      ->type_name("NAMES")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--trace", options.traces, "Record the kernels behind each verdict");
  command.add_option("--counters", options.counters, "Read these hardware counters; separate them with commas")
      ->type_name("NAMES")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void addTestOptions(CLI::App& app, TestOptions& options) {
  for (const auto& [flag, globs, help] :
       {std::tuple("--op", &options.ops, "Test these ops only; may be repeated"),
        {"--precision", &options.precisions, "Test these types only; may be repeated"}})
    app.add_option(flag, *globs, help)->type_name("GLOB")->delimiter(',')->allow_extra_args(false);
  addSubjectOptions(app, options);
  const auto chooseDevice = [&options](const std::string& text) {
    options.usesEveryDevice = lowercase(text) == "all";
    const Index number = options.usesEveryDevice ? 0 : parseInteger(text).value_or(-1);
    expect(number >= 0 && number <= INT_MAX, "--device: " + quote(text) + " is not a whole number from 0 up, or 'all'");
    options.device = static_cast<int>(number);
  };
  options.device = deviceAllottedByCtest();
  app.add_option_function<std::string>("--device", chooseDevice, "The GPU to use (default 0), or all to compare them")
      ->type_name("N|all");
  app.add_flag("--require-gpu", options.requiresGpu, "Exit with 3 unless a GPU is tested")
      ->envname("GPUCONFORM_REQUIRE_GPU");
}

void addRunOptions(CLI::App& app, RunOptions& options) {
  app.add_option("--tier", options.tier, "smoke, default, full or huge")->type_name("TIER");
  app.add_option("--case", options.cases, "Run this case in place of the built-in ones; may be repeated")
      ->type_name("TEXT")
      ->allow_extra_args(false);
  app.add_option("--cases", options.caseFiles, "The same for a file with one case per line")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_flag("--sweep", options.sweeps, "Cross those cases with every input family and feature");
  app.add_flag("--list-subjects", options.listsSubjects, "Print the subjects with their ops, types and classes");
  addTestOptions(app, options);
  addMannerOptions(app, options);
  app.add_option("--jobs", options.jobs, "How many cases a GPU may work on at once")
      ->type_name("N")
      ->check(CLI::Range(1, kMostJobs));
  app.add_option("--report", options.reportFolder, "Write the records and the HTML page of the run here")
      ->type_name("DIR");
}

CLI::App* addHunt(CLI::App& app, HuntOptions& options) {
  CLI::App* command = app.add_subcommand("hunt", "Search for wrong results among cases and options that no tier has");
  command->footer("Example:\n  gpuconform hunt --minutes 3 --subject 'cublaslt*' --report found");
  command->add_option("--minutes", options.minutes, "How long to search (default 1)")
      ->type_name("N")
      ->check(kPositiveNumber);
  command->add_option("--count", options.mostCases, "Stop earlier, after this many cases on each device")
      ->type_name("N")
      ->check(kWholeNumber);
  options.timeout = 20;  // its cases are small
  addTestOptions(*command, options);
  command->add_option("--report", options.reportFolder, "Write the failing cases and their records here")
      ->type_name("DIR");
  return command;
}

CLI::App* addCheck(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Judge a result that was computed elsewhere");
  command->footer("Example:\n  gpuconform check --case 'gemm float a=a.npy b=b.npy' --actual c.npy");
  command->add_option("--case", options.caseText, "The op and its inputs")->type_name("TEXT")->required();
  command->add_option("--actual", options.actualFile, "The result, as .npy or .mtx")->type_name("FILE")->required();
  command
      ->add_option("--class", options.arithmetic,
                   fmt::format("One of {}; the first is the default", fmt::join(namesOf(Arithmetic{}), ", ")))
      ->type_name("CLASS");
  command->add_option("--splits", options.splits, "Under narrow_partials: the most parts of a sum (default 16)")
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 20).description(""));
  command->add_flag("--flush-to-zero", options.flushesToZero, "The code may take subnormals for zero");
  command->add_flag("--json", options.json, "Print the verdict as a record");
  addJudgeOptions(*command, options);
  return command;
}

CLI::App* addShrink(CLI::App& app, ShrinkOptions& options) {
  CLI::App* command = app.add_subcommand("shrink", "Find the smallest case that still fails");
  command->footer("Example:\n  gpuconform shrink --subject cusparse --case 'spmm float m=8 k=8 n=2097153'");
  command->add_option("--case", options.caseText, "A case that fails")->type_name("TEXT")->required();
  addSubjectOptions(*command, options);
  addMannerOptions(*command, options);
  command->add_option("--device", options.device, "The GPU to use (default 0)")->type_name("N")->check(kWholeNumber);
  return command;
}

CLI::App* addImport(CLI::App& app, std::vector<std::string>& logs) {
  CLI::App* command = app.add_subcommand("import", "Print the cases that an application really runs");
  command->footer(R"(Run the application with any of these:
  CUBLAS_LOGINFO_DBG=1 CUBLAS_LOGDEST_DBG=cublas.log
  CUBLASLT_LOG_LEVEL=2 CUBLASLT_LOG_FILE=cublaslt.log
  CUDNN_LOGLEVEL_DBG=3 CUDNN_LOGDEST_DBG=cudnn.log

Example:
  gpuconform import cublaslt.log cudnn.log > app.cases && gpuconform --cases app.cases)");
  command->add_option("LOG", logs, "An API log of cuBLAS, cuBLASLt or cuDNN; - for standard input")->required();
  return command;
}

CLI::App* addReport(CLI::App& app, ReportOptions& options) {
  CLI::App* command = app.add_subcommand("report", "Merge the records of a run's shards, and write its HTML page");
  command->footer("Example:\n  gpuconform report results/shard-* --out results");
  command->add_option("DIR", options.runs, "A folder that --report wrote, or a file of records")->required();
  command->add_option("--out", options.outFolder, "Where to write")->type_name("DIR");
  command->add_flag("--markdown", options.markdown, "Print a summary in Markdown");
  return command;
}

CLI::App* addDiff(CLI::App& app, DiffOptions& options) {
  CLI::App* command = app.add_subcommand("diff", "Tell what changed between two runs; exit with 1 on a regression");
  command->footer("Example:\n  gpuconform diff before-upgrade after-upgrade");
  command->add_option("OLD", options.oldRun, "A folder that --report wrote, or a file of records")->required();
  command->add_option("NEW", options.newRun, "Likewise")->required();
  command->add_flag("--markdown", options.markdown, "Print Markdown");
  return command;
}

CLI::App* addDoctor(CLI::App& app, DoctorOptions& options) {
  CLI::App* command = app.add_subcommand("doctor", "Tell whether this machine is fit to compute");
  command->footer("Exit status: 0 healthy; 1 faulty; 3 could not test.");
  command->add_option("--device", options.device, "Examine this GPU only")->type_name("N")->check(kWholeNumber);
  command->add_option("--soak", options.soakSeconds, "Look for flipped bits for this long")
      ->type_name("SECONDS")
      ->check(kPositiveNumber);
  command->add_flag("--json", options.json, "Print JSON");
  command->add_option("--ctest-resources", options.resourceFile, "Only list the GPUs, in a resource file for CTest")
      ->type_name("FILE");
  return command;
}

int dispatch(std::vector<std::string> arguments) {
  CLI::App app("Tells whether GPU code computes the right numbers, and if not, why not.", "gpuconform");
  app.set_version_flag("--version", "gpuconform " GPUCONFORM_VERSION);
  app.require_subcommand(0, 1);
  RunOptions run;
  HuntOptions hunt;
  CheckOptions check;
  ShrinkOptions shrink;
  std::vector<std::string> logs;
  ReportOptions report;
  DiffOptions diff;
  DoctorOptions doctor;
  addRunOptions(app, run);
  const CLI::App* hunts = addHunt(app, hunt);
  const CLI::App* checks = addCheck(app, check);
  const CLI::App* shrinks = addShrink(app, shrink);
  const CLI::App* imports = addImport(app, logs);
  const CLI::App* reports = addReport(app, report);
  const CLI::App* diffs = addDiff(app, diff);
  const CLI::App* examines = addDoctor(app, doctor);
  app.footer(kExamples);

  const auto ours = std::stable_partition(arguments.begin() + 1, arguments.end(),
                                          [](const std::string& argument) { return argument.starts_with("--gtest_"); });
  run.googleTestArguments.assign(arguments.begin(), ours);
  try {
    app.parse(std::vector(arguments.rbegin(), std::make_reverse_iterator(ours)));
  } catch (const CLI::Success& helpOrVersion) {
    return app.exit(helpOrVersion);
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see gpuconform --help");
  }
  for (const CLI::App* command : app.get_subcommands()) {
    expect(arguments[1] == command->get_name(), "a command must come first; move its options behind it");
  }
  if (hunts->parsed()) return huntCommand(hunt);
  if (checks->parsed()) return checkCommand(check);
  if (shrinks->parsed()) return shrinkCommand(shrink);
  if (imports->parsed()) return importCommand(logs);
  if (reports->parsed()) return reportCommand(report);
  if (diffs->parsed()) return diffCommand(diff);
  if (examines->parsed()) return doctorCommand(doctor);
  return runCommand(run);
}

int complain(const std::exception& error, ExitStatus status) {
  std::fflush(stdout);
  std::fputs(printable(std::string("gpuconform: ") + error.what() + "\n").c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace gpuconform

int main(int argc, char** argv) {
  using namespace gpuconform;
  try {
    keepFreedHeap();
    surviveFileSizeLimit();
    flushOutput();
    const int status = dispatch({argv, argv + argc});
    flushOutput();
    return status;
  } catch (const InputError& error) {
    return complain(error, kBadInput);
  } catch (const std::exception& error) {
    return complain(error, kNothingChecked);
  }
}
