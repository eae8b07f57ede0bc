#include "src/engine/spreading.h"

#include <algorithm>

#include "src/support/hash.h"

namespace gpuconform {

std::vector<bool> variantsInTurn(std::size_t variants, std::size_t turns, std::string_view caseText,
                                 std::uint64_t seed) {
  constexpr std::size_t kFewestToTakeTurns = 8;
  turns = variants < kFewestToTakeTurns ? 1 : std::min(turns, variants);  // with more, a seed would run none
  std::vector<bool> isInTurn(variants);
  for (std::size_t i = (hashOf(0, caseText) + seed) % turns; i < variants; i += turns) isInTurn[i] = true;
  return isInTurn;
}

}  // namespace gpuconform
