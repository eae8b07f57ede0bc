#pragma once

#include "src/inputs/sum_recipe.h"

namespace gpuconform {

/// For each of some Sites: bits that its whole line shares, and bits of its own.
struct RandomBits {
  std::array<std::uint64_t, Sites::kMost> ofLine;
  std::array<std::uint64_t, Sites::kMost> ofValue;
};

void writeFamily(Family family, const RecipeSetting& setting, const Sites& sites, const RandomBits& random,
                 double* values);

}  // namespace gpuconform
