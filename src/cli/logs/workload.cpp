#include "src/cli/logs/workload.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "gpuconform/ops/case_text.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// Comments repeat words of the log, which must not break the line.
std::string comment(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isprint(letter) == 0; }, '?');
  return "# " + text + "\n";
}

}  // namespace

void Workload::add(const ImportedCall& call) {
  checkCase(call.anyCase);
  const auto [found, isNew] = lineOfCase_.try_emplace(caseText(call.anyCase), lines_.size());
  if (isNew) lines_.push_back({found->first});
  Line& line = lines_[found->second];
  ++line.callsByMode[call.mode];
  line.notes.insert(call.notes.begin(), call.notes.end());
}

std::string Workload::text() const {
  std::string text;
  for (const Line& line : lines_) {
    std::vector<std::string> remarks;
    for (const auto& [mode, count] : line.callsByMode)
      remarks.push_back(fmt::format("{} ({})", counted(count, "call"), mode));
    remarks.insert(remarks.end(), line.notes.begin(), line.notes.end());
    text += fmt::format("{:<48}  {}", line.caseText, comment(fmt::format("{}", fmt::join(remarks, "; "))));
  }
  for (const std::string& assumption : assumptions_) text += comment("assumed: " + assumption);
  for (const auto& [what, count] : leftOut_)
    text += comment(fmt::format("left out: {} of {}", counted(count, "call"), what));
  return text;
}

}  // namespace gpuconform
