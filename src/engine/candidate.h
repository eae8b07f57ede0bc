#pragma once

#include <memory>
#include <string>

#include "src/diagnosis/diagnosis.h"
#include "src/engine/workers.h"
#include "src/inputs/fitting.h"

namespace gpuconform {

/// No case above this is run again, to see whether it repeats or to find a cause: moving it takes seconds.
inline constexpr double kLargestBytesToRerun = 0x1p30;
/// On exact inputs every correct order gives the same bits, so a second pass says little, and above this is not worth
/// it.
inline constexpr double kLargestBytesAlwaysRerun = 0x1p23;

/// What keeps a variant from running.
struct Hindrance {
  Status status;
  std::string reason;
};

/// What a run is to its verdict. Only the first needs to be watched.
enum class RunRole : std::uint8_t { kFirst, kRerun, kProbe };

/// One variant of a subject, and what it is held to.
struct Candidate {
  const Subject& subject;
  std::string variant;
  Standard standard;
  Venue venue = Venue::kLane;
  std::optional<Hindrance> hindrance = {};
  std::string remark = {};

  [[nodiscard]] Reply run(const Reference& reference) const { return runOn(reference.anyCase(), reference.operands()); }

  [[nodiscard]] Reply runOn(const Case& anyCase, const std::vector<Array>& operands, InputsId inputs = 0,
                            RunRole role = RunRole::kProbe, Sequel sequel = {}) const {
    if (const auto why = whyNotMet(subject.info.traits.needs, anyCase)) return {Reply::Outcome::kUnsupported, *why};
    const bool isWatched = role == RunRole::kFirst && subject.manner.isWatched;
    return subject.worker->run(subject.info.name, variant, anyCase, operands, inputs,
                               {subject.manner.stresses, isWatched, venue, std::move(sequel), role == RunRole::kRerun});
  }

  /// The next run overwrites `output`, so the trial gets a copy if it fails, or with `keepsValues`.
  [[nodiscard]] Trial judged(const std::shared_ptr<const Reference>& reference, const Array& output,
                             bool keepsValues) const {
    Trial trial{reference, judge(*reference, output, standard)};
    Array& values = trial.judgement.values;
    if ((keepsValues || trial.judgement.status != Status::kPass) && values.size() > 0) values = values.clone();
    return trial;
  }
};

}  // namespace gpuconform
