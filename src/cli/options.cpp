#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <functional>
#include <set>

#include "gpuconform/ops/input_error.h"
#include "src/cli/commands.h"
#include "src/cli/warnings.h"
#include "src/inputs/read_case.h"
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
