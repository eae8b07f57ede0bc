#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "gpuconform/ops/layout.h"

namespace gpuconform {

/// Work is cut into blocks of a fixed size, so that no result depends on the number of threads.
inline constexpr Index kBlockSize = Index{1} << 15;

/// Calls `function(begin, end)` on blocks that cover [0, count), on all cores if there are several blocks.
template <class Function>
void forEachBlock(Index count, Function function, Index blockSize = kBlockSize) {
  if (count <= 2 * blockSize) {
    for (Index begin = 0; begin < count; begin += blockSize) function(begin, std::min(count, begin + blockSize));
    return;
  }
#pragma omp parallel for schedule(static)
  for (Index begin = 0; begin < count; begin += blockSize) function(begin, std::min(count, begin + blockSize));
}

/// The results of `function(begin, end)` on each block, in order.
template <class Function>
auto mapBlocks(Index count, Function function) {
  std::vector<decltype(function(0, 0))> results((count + kBlockSize - 1) / kBlockSize);
  forEachBlock(count, [&](Index begin, Index end) { results[begin / kBlockSize] = function(begin, end); });
  return results;
}

/// Visits every element of N layouts of one shape, in the storage order of the first.
/// `function` gets the element's position in each of them.
template <std::size_t N, class Function>
void forEachElement(const std::array<Layout, N>& layouts, Function function) {
  const Indices& shape = layouts[0].shape;
  std::vector<int> axes = layouts[0].order();
  std::reverse(axes.begin(), axes.end());
  std::ranges::stable_partition(axes, [&](int axis) { return shape[axis] > 1; });  // for long inner runs
  forEachBlock(layouts[0].count(), [&](Index begin, Index end) {
    Indices coordinates = layouts[0].withoutGaps().coordinatesOf(begin);
    std::array<Index, N> positions{};
    std::array<Index, N> steps{};
    for (std::size_t i = 0; i < N; ++i) {
      positions[i] = layouts[i].positionOf(coordinates);
      steps[i] = layouts[i].strides[axes[0]];
    }
    for (Index left = end - begin; left > 0;) {
      const Index run = std::min(left, shape[axes[0]] - coordinates[axes[0]]);
      for (Index step = 0; step < run; ++step) {
        function(positions);
        for (std::size_t i = 0; i < N; ++i) positions[i] += steps[i];
      }
      left -= run;
      coordinates[axes[0]] += run;
      for (std::size_t level = 0; level + 1 < axes.size() && coordinates[axes[level]] == shape[axes[level]]; ++level) {
        const int full = axes[level];
        const int next = axes[level + 1];
        coordinates[full] = 0;
        ++coordinates[next];
        for (std::size_t i = 0; i < N; ++i) {
          positions[i] += layouts[i].strides[next] - shape[full] * layouts[i].strides[full];
        }
      }
    }
  });
}

}  // namespace gpuconform
