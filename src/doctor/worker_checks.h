#pragma once

#include "src/doctor/examination.h"

namespace gpuconform::doctor {

/// Judges one case through each library of the CUDA worker, as a run would, and asks for --trace and --counters.
void checkThroughWorker(DeviceExamination& device);

}  // namespace gpuconform::doctor
