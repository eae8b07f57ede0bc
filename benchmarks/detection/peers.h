#pragma once

#include <string>
#include <vector>

#include "specimen.h"

namespace gpuconform::detection {

std::vector<std::string> peerNames(std::string_view op, Precision type);

/// Whether a peer's test, with its own inputs and its own rule, rejects a specimen on any of `shapes`.
bool peerRejects(const std::string& peer, const Specimen& specimen, const std::vector<Case>& shapes);

}  // namespace gpuconform::detection
