#pragma once

#include <vector>

#include "src/report/record_reader.h"

namespace gpuconform {

/// Each shard may excuse the first failures of a rare fault, and so all together may excuse too many. Fails those that
/// the whole run has no room for.
void applyMaxShares(std::vector<RunPart>& shards);

}  // namespace gpuconform
