#pragma once

#include <string>
#include <vector>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/trace.h"
#include "src/support/dice.h"

// Cases that differ little from another. They may be invalid.

namespace gpuconform {

/// The keys that every case of the op must give: its sizes.
Names sizeKeysOf(const Case& anyCase);

/// The sizes of tiles and stages that the names of a variant and its kernels spell, as in "128x64". A short second
/// number counts stages, so the product is listed too. Powers of two, if the names have none.
Indices tilesOf(const std::string& variant, const Trace& trace);

/// With some sizes at, just below or just above a multiple of a tile.
Case nearTiles(Case anyCase, const Indices& tiles, Dice& dice);

/// With another value of any one key.
Case withAnotherValue(Case anyCase, Dice& dice);

}  // namespace gpuconform
