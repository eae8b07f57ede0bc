#pragma once

#include <random>
#include <string>
#include <vector>

#include "specimen.h"

namespace gpuconform::detection {

/// A peer's test of an op other than GEMM. All of them draw normal inputs.
struct ModelPeer {
  std::string name;
  double absolute;
  double relative;
  bool allowsTwiceEager = false;  ///< in place of those: twice the largest error of eager attention

  [[nodiscard]] bool passes(const Specimen& specimen, const Case& shape, std::mt19937& random) const;
};

std::vector<ModelPeer> modelPeersOn(std::string_view op, Precision type);

}  // namespace gpuconform::detection
