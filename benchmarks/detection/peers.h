#pragma once

#include <string>
#include <vector>

#include "specimen.h"

namespace gpuconform::detection {

std::vector<std::string> peerNames(Precision type);

/// Whether a peer's test of GEMM, with its own inputs and its own rule, rejects a specimen on any of `shapes`.
bool peerRejects(const std::string& peer, const Specimen& specimen, const std::vector<Gemm>& shapes);

}  // namespace gpuconform::detection
