#pragma once

#include <istream>

#include "src/cli/logs/workload.h"

namespace gpuconform {

/// Adds the calls in an API log of cuBLAS, cuBLASLt or cuDNN, or in a mix of them and other output. It holds one call
/// at a time. Throws an InputError if the stream is no such log.
void readLog(std::istream& log, Workload& workload);

}  // namespace gpuconform
