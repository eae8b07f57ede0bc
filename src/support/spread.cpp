#include "src/support/spread.h"

#include <algorithm>

#include "src/support/hash.h"

namespace gpuconform {

Indices spreadPositions(Index count, Index wanted) {
  const Index parts = std::min(count, wanted);
  Indices positions;
  for (Index part = 0; part < parts; ++part) {
    const Index begin = part * count / parts;
    const Index end = (part + 1) * count / parts;
    positions.push_back(begin + static_cast<Index>(hashOf(0, part) % static_cast<std::uint64_t>(end - begin)));
  }
  return positions;
}

}  // namespace gpuconform
