#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "src/engine/messages.h"

namespace gpuconform {

/// Those of `variants` whose turn it is on a case; all, if they are few. Any `turns` seeds in a row reach each of them.
std::vector<VariantInfo> variantsInTurn(std::vector<VariantInfo> variants, std::size_t turns, std::string_view caseText,
                                        std::uint64_t seed);

}  // namespace gpuconform
