#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <cstring>
#include <functional>
#include <set>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/cli/commands.h"
#include "src/cli/warnings.h"
#include "src/inputs/read_case.h"
#include "src/report/console.h"
#include "src/support/text.h"
#include "src/support/text_file.h"

namespace gpuconform {

Tolerances JudgeOptions::loadTolerances() const {
  Tolerances tolerances;
  if (!tolerancesFile.empty()) tolerances.overlay(readTextFile(tolerancesFile), tolerancesFile);
  return tolerances;
}

EngineOptions SubjectOptions::forEngine() const {
  std::vector<KnownFault> faults = builtInKnownFaults();
  if (!knownFaultsFile.empty()) {
    for (KnownFault& fault : parseKnownFaults(readTextFile(knownFaultsFile), knownFaultsFile))
      faults.push_back(std::move(fault));
  }
  printWarnings(doubtsAbout(faults));
  if (!dumpFolder.empty()) withPlace("--dump", [&] { prepareFolder(dumpFolder); });
  return {.seed = seed,
          .tolerances = loadTolerances(),
          .knownFaults = std::move(faults),
          .strict = strict,
          .dumpFolder = dumpFolder,
          .rerunLine = std::bind_front(&SubjectOptions::rerunLine, this)};
}

std::vector<std::string> flagsOf(const Manner& manner) {
  std::vector<std::string> flags;
  if (!manner.variant.empty()) flags.push_back("--variant " + shellWord(manner.variant));
  if (manner.draw) flags.push_back(fmt::format("--draw {}", *manner.draw));
  if (!manner.stresses.empty()) flags.push_back(fmt::format("--stress {}", fmt::join(manner.stresses.names(), ",")));
  return flags;
}

std::string SubjectOptions::rerunLine(const Subject& subject, const Sequence& sequence, bool isKnownFault) const {
  const SubjectOptions defaults;
  std::string line = "gpuconform";
  const auto add = [&](std::string_view flag, const auto& value) {
    line += fmt::format(" {} {}", flag, shellWord(fmt::to_string(value)));
  };
  if (!workers.empty()) add("--worker", subject.worker->command());
  for (const std::string& name : sequence.subjects) add("--subject", name);
  for (const std::string& flag : flagsOf(subject.manner)) line += " " + flag;
  add("--seed", seed);
  if (!tolerancesFile.empty()) add("--tolerances", tolerancesFile);
  if (!knownFaultsFile.empty()) add("--known-faults", knownFaultsFile);
  if (strict || isKnownFault) line += " --strict";
  if (const int used = subject.worker->options().device; used != defaults.device) add("--device", used);
  if (timeout != defaults.timeout) add("--timeout", timeout);
  if (traces) line += " --trace";
  if (!counters.empty()) add("--counters", fmt::join(counters, ","));
  for (const Case& anyCase : sequence.cases) add("--case", caseText(anyCase));
  return line;
}

Case readCaseFlag(const std::string& text) {
  std::vector<std::string> notes;
  Case anyCase = withPlace("--case " + quote(text), [&] { return readCase(text, notes); });
  printNotes(notes);
  return anyCase;
}

void printNotes(const std::vector<std::string>& notes) {
  for (const std::string& note : std::set(notes.begin(), notes.end()))
    fmt::print(stderr, "note: {}\n", printable(note));
}

// If it is closed, the next file that we open takes its place.
void flushOutput() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0 && fcntl(fileno(stdout), F_GETFD) >= 0) return;
  throw InputError(fmt::format("standard output cannot be written: {}", std::strerror(errno)));
}

}  // namespace gpuconform
