#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "src/engine/messages.h"

namespace gpuconform {

/// The quarter of `variants` whose turn it is on a case; all, if they are few. Any four seeds in a row reach each once.
std::vector<VariantInfo> variantsInTurn(std::vector<VariantInfo> variants, std::string_view caseText,
                                        std::uint64_t seed);

}  // namespace gpuconform
