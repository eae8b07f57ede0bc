#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gpuconform/ops/case_text.h"
#include "src/cli/commands.h"
#include "src/support/text.h"

namespace gpuconform {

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

}  // namespace gpuconform
