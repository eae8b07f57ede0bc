#include "src/engine/spreading.h"

#include "src/support/hash.h"

namespace gpuconform {

std::vector<VariantInfo> variantsInTurn(std::vector<VariantInfo> variants, std::string_view caseText,
                                        std::uint64_t seed) {
  constexpr std::size_t kTurns = 4;
  if (variants.size() < 2 * kTurns) return variants;
  std::vector<VariantInfo> inTurn;
  for (std::size_t i = (hashOf(0, caseText) + seed) % kTurns; i < variants.size(); i += kTurns)
    inTurn.push_back(std::move(variants[i]));
  return inTurn;
}

}  // namespace gpuconform
