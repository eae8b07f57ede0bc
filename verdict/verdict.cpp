#include "gpuconform/verdict/verdict.h"

namespace gpuconform {

std::string describe(const Verdict& verdict) {
  std::string text;
  const auto addLine = [&](const std::string& line) { text += "  " + line + "\n"; };
  addLine((verdict.variant.empty() ? "" : "variant " + verdict.variant + ": ") + verdict.reason);
  for (const std::string& line : verdict.details) addLine(line);
  if (verdict.cause) {
    addLine("likely cause: " + verdict.cause->text);
  } else if (verdict.status == Status::kFail && verdict.hash) {
    addLine("likely cause: unknown");
  }
  if (!verdict.rerun.empty()) addLine("rerun: " + verdict.rerun);
  return text;
}

}  // namespace gpuconform
