#pragma once

#include <filesystem>
#include <functional>

#include "src/doctor/examination.h"
#include "src/engine/process.h"

namespace gpuconform::doctor {

struct ExaminationPlan {
  std::filesystem::path examiner;
  std::optional<int> device = {};  ///< all, if empty
  Seconds soak{0};
  Seconds patience{120};  ///< for one step of the examiner, after which it counts as hung

  /// Hears of each listed flip at once, as a long soak may never reach its report. Called from several threads.
  std::function<void(int device, const Flip&)> onFlip = [](int, const Flip&) {};
};

/// Only finds the devices and their numbers.
Examination listDevices(const ExaminationPlan& plan);

Examination examine(const ExaminationPlan& plan);

}  // namespace gpuconform::doctor
