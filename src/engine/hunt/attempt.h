#pragma once

#include <string>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/stress.h"

namespace gpuconform {

/// All that a hunt chooses for one verdict of a subject.
struct Attempt {
  Case anyCase;
  std::string variant;
  Stresses stresses;
  Index origin = 0;  ///< the number of the fresh case from which it descends
};

}  // namespace gpuconform
