#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "src/report/recorded_run.h"
#include "src/report/tally.h"

namespace gpuconform {

/// What the page and the Markdown summary say first about a run.
struct Outcome {
  /// kDoubt: no verdict failed, but the run does not show that a GPU computes correctly.
  enum class Tone : std::uint8_t { kPass, kFail, kDoubt };

  Tone tone = Tone::kDoubt;
  std::string title;
  std::string summary;
  std::vector<std::string> warnings;  ///< why the records are not the whole story
  std::vector<std::string> gaps;      ///< what was left out altogether
};
inline Names namesOf(Outcome::Tone /*tag*/) { return {"pass", "fail", "doubt"}; }

Outcome outcomeOf(const RecordedRun& run, const Tally& tally);

/// The version, the tier, the seed and the time, on one line.
std::string describeRun(const RunHeader& header);

/// The devices, the libraries and the environment, each with a label.
std::vector<std::pair<std::string, std::string>> describeMachine(const RunHeader& header);

}  // namespace gpuconform
