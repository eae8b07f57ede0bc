#pragma once

#include "src/doctor/findings.h"

// A failed step in plain words, with its fix.

namespace gpuconform::doctor {

/// For `machine.problem`.
Finding explainProblem(const Examination& machine);

Finding explainFailedCheck(const Check& check, const DeviceExamination& device, const Examination& machine);

std::string describeTakenMemory(const DeviceExamination& device);

inline constexpr const char* kFixForHardware =
    "look for Xid messages in the kernel log (dmesg), check cooling, power and any overclocking, and restart the "
    "machine; if it comes back, take this GPU out of use";
inline constexpr const char* kFixForTakenMemory =
    "end the processes that hold it (fuser -v /dev/nvidia* lists them), or choose another GPU with --device";

}  // namespace gpuconform::doctor
