#pragma once

#include <cstdint>

#include "gpuconform/ops/enum_set.h"

namespace gpuconform {

/// The keys that a subject gets off their default only if it says that it takes them.
enum class Feature : std::uint8_t { kOut, kBType, kLayout, kScale, kBiasAxis, kActivation, kAdditiveMask, kWeightType };
inline Names namesOf(Feature /*tag*/) {
  return {"out", "b_type", "layout", "scale", "bias_axis", "activation", "additive_mask", "weight_type"};
}

using Features = EnumSet<Feature>;

}  // namespace gpuconform
