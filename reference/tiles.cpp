#include "reference/tiles.h"

#include <algorithm>

#include "src/support/parallel.h"

namespace gpuconform {
namespace {

// Several for each core of a large machine, so that all finish together.
constexpr Index kWantedTasks = 64;
constexpr Index kFewestTasks = 32;

// Packing a tile's factors costs its edges, and multiplying them its area: below this, the packing starts to show.
constexpr Index kEfficientEdge = 256;
constexpr Index kSmallestEdge = 64;
constexpr Index kLargestArea = 512 * 512;

// In about half a cycle each: enough to be worth waking a thread for.
constexpr double kSmallestCost = 200'000;

template <class T>
constexpr Index kDepthAtOnce = 1024 / sizeof(T);

template <class T>
void multiplyTile(const TileProduct<T>& product) {
#ifdef __x86_64__
  if (vectorUnit() == VectorUnit::kAvx512) return multiplyWith<VectorUnit::kAvx512>(product);
  if (vectorUnit() == VectorUnit::kAvx2) return multiplyWith<VectorUnit::kAvx2>(product);
#endif
  multiplyWith<VectorUnit::kBaseline>(product);
}

double costOf(const ProductSizes& tile) {
  constexpr double kOverhead = 64;
  const auto area = static_cast<double>(tile.rows * tile.columns);
  const auto perStep = area / 16 + static_cast<double>(tile.rows + tile.columns);
  return static_cast<double>(tile.batch) * (kOverhead + area + static_cast<double>(tile.depth) * perStep);
}

ProductSizes gridOf(const ProductSizes& whole, const ProductSizes& tile) {
  return {partsOf(whole.batch, tile.batch), partsOf(whole.rows, tile.rows), partsOf(whole.columns, tile.columns),
          partsOf(whole.depth, tile.depth)};
}

Index countOf(const ProductSizes& grid) { return grid.batch * grid.rows * grid.columns * grid.depth; }

// To a multiple of the widest vector, where the size allows.
void halve(Index& size) { size = size > 32 ? partsOf(size, 32) * 16 : partsOf(size, 2); }

// Halves a size at a time: first to fit the caches, then to give all cores work.
template <class T>
ProductSizes tileOf(const ProductSizes& whole) {
  constexpr Index kMostElements = kMostTileBytes / sizeof(T);
  const Index depth = std::min(whole.depth, kDepthAtOnce<T>);
  ProductSizes tile = whole;
  while (true) {
    Index& edge = tile.rows > tile.columns ? tile.rows : tile.columns;
    const Index tasks = countOf(gridOf(whole, tile));
    const bool fits = tile.batch * edge * depth <= kMostElements && tile.rows * tile.columns <= kLargestArea;
    if (fits && (tasks >= kWantedTasks || costOf(tile) < 2 * kSmallestCost)) return tile;
    const bool isDeep = tile.depth >= std::max(8 * edge, 2 * kDepthAtOnce<T>);
    if (tile.batch > 1) {
      halve(tile.batch);
    } else if (fits && edge <= kEfficientEdge && isDeep) {
      halve(tile.depth);
    } else if (!fits || edge > (tasks < kFewestTasks ? kSmallestEdge : kEfficientEdge)) {
      halve(edge);
    } else {
      return tile;
    }
  }
}

template <class T>
void addParts(const T* parts, Index count, Index size, T* total) {
  const auto addBlock = [=](Index begin, Index end) {
    for (const T* part = parts; part != parts + count * size; part += size) {
#pragma omp simd
      for (Index i = begin; i < end; ++i) total[i] += part[i];
    }
  };
  if (count > 0) forEachBlock(size, addBlock, partsOf(kBlockSize, count));
}

}  // namespace

template <class T>
void multiplyByTiles(const ProductSizes& sizes, const TileFactors<T>& factorsOf, const std::optional<PlainOrder>& order,
                     T* result) {
  if (order) return multiplyInOrder(sizes, factorsOf, *order, result);
  const Index area = sizes.rows * sizes.columns;
  const Index size = sizes.batch * area;
  if (size == 0 || sizes.depth == 0) {
    return forEachBlock(size, [&](Index begin, Index end) { std::fill(result + begin, result + end, T{0}); });
  }
  const ProductSizes tile = tileOf<T>(sizes);
  const ProductSizes grid = gridOf(sizes, tile);
  // Where the sums are split, each part after the first has a result of its own.
  const Array parts(kPrecisionOf<T>, Layout::rowMajor({grid.depth - 1, size}));
  forEachTask(countOf(grid), [&](Index task) {
    const Index part = task / grid.rows / grid.columns % grid.depth;
    ProductSizes first{task / grid.rows / grid.columns / grid.depth * tile.batch, task % grid.rows * tile.rows,
                       task / grid.rows % grid.columns * tile.columns, part * tile.depth};
    const Index endOfSum = std::min(sizes.depth, first.depth + tile.depth);
    T* target = part == 0 ? result : parts.storage<T>() + (part - 1) * size;
    TileProduct<T> product{};
    product.result = {target + first.batch * area + first.columns * sizes.rows + first.rows, area, 1, sizes.rows};
    for (; first.depth < endOfSum; first.depth += kDepthAtOnce<T>) {
      product.sizes = {std::min(tile.batch, sizes.batch - first.batch), std::min(tile.rows, sizes.rows - first.rows),
                       std::min(tile.columns, sizes.columns - first.columns),
                       std::min(kDepthAtOnce<T>, endOfSum - first.depth)};
      factorsOf(first, product);
      multiplyTile(product);
      product.adds = true;
    }
  });
  addParts(parts.storage<T>(), grid.depth - 1, size, result);
}

template void multiplyByTiles(const ProductSizes&, const TileFactors<float>&, const std::optional<PlainOrder>&, float*);
template void multiplyByTiles(const ProductSizes&, const TileFactors<double>&, const std::optional<PlainOrder>&,
                              double*);

}  // namespace gpuconform
