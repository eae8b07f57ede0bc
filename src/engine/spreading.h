#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gpuconform {

/// For each of so many variants, whether it is its turn on a case; for all, if they are few. Any `turns` seeds in a row
/// reach each of them.
std::vector<bool> variantsInTurn(std::size_t variants, std::size_t turns, std::string_view caseText,
                                 std::uint64_t seed);

}  // namespace gpuconform
