#pragma once

#include <string>
#include <vector>

#include "src/cli/logs/log_entry.h"
#include "src/cli/logs/workload.h"

namespace gpuconform {

/// The case for a backward-filter operation, from the descriptors that both of cuDNN's APIs log alike. They differ in
/// the member that holds a tensor's type, and in where the padding and the addresses are.
ImportedCall convolutionOf(const LogEntry& operation, std::string_view typeKey, const Indices& pad,
                           const std::vector<std::string>& addresses);

}  // namespace gpuconform
