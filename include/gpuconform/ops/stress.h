#pragma once

#include <cstdint>

#include "gpuconform/ops/enum_set.h"

namespace gpuconform {

/// What a call meets in an application, and never on an idle device. None may change a correct result.
enum class Stress : std::uint8_t { kStream, kLateInputs, kGraph, kSharedNan, kDirtyWorkspace, kTightWorkspace, kLoad };
inline Names namesOf(Stress /*tag*/) {
  return {"stream", "late_inputs", "graph", "shared_nan", "dirty_workspace", "tight_workspace", "load"};
}

using Stresses = EnumSet<Stress>;

/// Those under which a subject gets a stream other than the default.
inline constexpr Stresses kStressesOfStreams = {Stress::kStream, Stress::kLateInputs, Stress::kGraph};

}  // namespace gpuconform
