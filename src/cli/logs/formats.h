#pragma once

#include "src/cli/logs/log_entry.h"
#include "src/cli/logs/workload.h"

// Each import function adds one logged call to the workload, or throws an InputError that says why it is left out.

namespace gpuconform {

inline constexpr const char* kOtherOp = "not an op that import reads";

void importCublas(const LogEntry& call, Workload& workload);
void importCublasLt(const LogEntry& call, Workload& workload);
void importCudnnLegacy(const LogEntry& call, Workload& workload);
void importCudnnGraph(const LogEntry& call, Workload& workload);

}  // namespace gpuconform
