#include "src/inputs/scale_recipe.h"

#include <algorithm>

#include "src/ops/family_facts.h"
#include "src/support/hash.h"

namespace gpuconform {

Array makeScales(const Operand& operand, Family family, int depthAxis, std::uint64_t key) {
  const FamilyFacts& facts = factsOf(family);
  // Scales shrink their factors, so that no family overflows; but a tiny one would then underflow.
  const double powerOfTwo = facts.spread == Spread::kTiny ? 2 : 0.5;
  const Layout& layout = operand.layout;
  Array scales(operand.precision, layout);
  for (Index position = 0; position < scales.size(); ++position) {
    Indices at = layout.coordinatesOf(position);
    // The late terms cancel the early ones only under the same scale.
    if (family == Family::kCancel && layout.rank() == 2)
      at[depthAxis] = std::min(at[depthAxis], layout.shape[depthAxis] - 1 - at[depthAxis]);
    const Index place = layout.positionOf(at);
    const double chance = unitInterval(hashOf(key, place));
    const double exact = place == 0 || chance < 0.5 ? powerOfTwo : 1;
    scales.set(position, facts.terms == Terms::kExact ? exact : 0.25 + 0.75 * chance);
  }
  return scales;
}

}  // namespace gpuconform
