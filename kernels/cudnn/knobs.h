#pragma once

#include "kernels/cudnn/backend.h"

namespace gpuconform::cudnn {

/// A setting of an engine, and its range.
struct Knob {
  cudnnBackendKnobType_t type;
  Index first, last, step;
};

std::vector<Knob> knobsOf(const Backend& engine);

/// For an engine's configuration. A knob that is not among them stays at the engine's own value.
std::vector<Backend> choicesOf(const std::vector<Knob>& knobs, Options& options);

}  // namespace gpuconform::cudnn
