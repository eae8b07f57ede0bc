#include "src/verdict/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "src/support/text.h"

namespace gpuconform {
namespace {

// A template's name can fill a screen, and a library may launch dozens. The records have them all, in full.
std::vector<std::string> linesOf(const Trace& trace) {
  constexpr std::size_t kMostKernels = 8;
  constexpr std::size_t kLongestName = 160;
  std::vector<std::string> lines;
  const std::size_t shown = std::min(trace.kernels.size(), kMostKernels);
  for (const auto& [name, launches, seconds] : std::span(trace.kernels).first(shown)) {
    lines.push_back(fmt::format("kernel: {:.{}}{} ({} {}, {})", name, kLongestName,
                                name.size() > kLongestName ? "..." : "", withCommas(launches),
                                launches == 1 ? "launch" : "launches",
                                seconds > 0 ? fmt::format("{:.1f} us", seconds * 1e6) : "not timed"));
  }
  if (shown < trace.kernels.size()) lines.push_back(fmt::format("kernels not shown: {}", trace.kernels.size() - shown));
  for (const auto& [name, value] : trace.counters) lines.push_back(fmt::format("counter: {} = {:.10g}", name, value));
  return lines;
}

}  // namespace

std::string describePass(const Verdict& verdict) {
  return fmt::format("error {:.1e}, threshold {:.1e}, blind spot {:.1e} of the result's RMS{}{}{}",
                     verdict.error.value_or(0), verdict.threshold.value_or(0), verdict.blindSpot.value_or(0),
                     verdict.blindSpot > 0 ? ", by estimate" : "", verdict.reason.empty() ? "" : "; ", verdict.reason);
}

std::string describe(const Verdict& verdict) {
  std::string text;
  const auto addLine = [&](const std::string& line) { text += "  " + line + "\n"; };
  addLine((verdict.variant.empty() ? "" : "variant " + verdict.variant + ": ") + verdict.reason);
  for (const std::string& line : verdict.details) addLine(line);
  if (!verdict.stresses.empty()) addLine(fmt::format("under stress: {}", fmt::join(verdict.stresses.names(), ", ")));
  if (verdict.device) addLine(fmt::format("on device {}", *verdict.device));
  for (const std::string& line : linesOf(verdict.trace)) addLine(line);
  if (verdict.cause) {
    addLine("likely cause: " + verdict.cause->text);
  } else if (verdict.status == Status::kFail && verdict.hash) {
    addLine("likely cause: unknown");
  }
  if (!verdict.rerun.empty()) addLine("rerun: " + verdict.rerun);
  return text;
}

}  // namespace gpuconform
