#include "src/engine/spreading.h"

#include <algorithm>

#include "src/support/hash.h"

namespace gpuconform {

std::vector<VariantInfo> variantsInTurn(std::vector<VariantInfo> variants, std::size_t turns, std::string_view caseText,
                                        std::uint64_t seed) {
  constexpr std::size_t kFewestToTakeTurns = 8;
  if (variants.size() < kFewestToTakeTurns) return variants;
  turns = std::min(turns, variants.size());  // or a seed would run none
  std::vector<VariantInfo> inTurn;
  for (std::size_t i = (hashOf(0, caseText) + seed) % turns; i < variants.size(); i += turns)
    inTurn.push_back(std::move(variants[i]));
  return inTurn;
}

}  // namespace gpuconform
