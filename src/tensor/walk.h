#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "src/support/parallel.h"

namespace gpuconform {

/// Elements that are evenly spaced in each of N layouts.
template <std::size_t N>
struct Run {
  std::array<Index, N> first;
  std::array<Index, N> step;
  Index length;
};

/// The elements of N layouts of one shape, in the storage order of the first, as runs that are as long as can be.
template <std::size_t N>
class Walk {
 public:
  explicit Walk(const std::array<Layout, N>& layouts) {
    for (std::size_t i = 0; i < N; ++i) origin_[i] = layouts[i].offset;
    const std::vector<int> order = layouts[0].order();
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
      Level level{layouts[0].shape[*axis], {}};
      if (level.size == 1) continue;
      bool continuesLast = !levels_.empty();
      for (std::size_t i = 0; i < N; ++i) {
        level.step[i] = layouts[i].strides[*axis];
        continuesLast = continuesLast && level.step[i] == levels_.back().size * levels_.back().step[i];
      }
      if (continuesLast) {
        levels_.back().size *= level.size;
      } else {
        levels_.push_back(level);
      }
    }
    if (levels_.empty()) levels_.push_back({1, {}});
  }

  /// Calls `function(run)` on runs that cover the elements from `begin` up to `end`.
  template <class Function>
  void visit(Index begin, Index end, Function&& function) const {
    if (begin == end) return;
    const Level inner = levels_[0];
    std::array<Index, kMostLevels> at;
    std::array<Index, N> start = origin_;  // of the innermost level
    Index skipped = begin % inner.size;
    Index outer = begin / inner.size;
    for (std::size_t level = 1; level < levels_.size(); ++level) {
      at[level] = outer % levels_[level].size;
      outer /= levels_[level].size;
      move(start, levels_[level], at[level]);
    }
    for (Index left = end - begin; left > 0; skipped = 0) {
      Run<N> run{start, inner.step, std::min(left, inner.size - skipped)};
      move(run.first, inner, skipped);
      function(run);
      left -= run.length;
      for (std::size_t level = 1; level < levels_.size(); ++level) {
        move(start, levels_[level], 1);
        if (++at[level] < levels_[level].size) break;
        move(start, levels_[level], -levels_[level].size);
        at[level] = 0;
      }
    }
  }

 private:
  // Each level at least doubles the count, which is an Index.
  static constexpr std::size_t kMostLevels = 64;

  struct Level {
    Index size;
    std::array<Index, N> step;
  };

  static void move(std::array<Index, N>& positions, const Level& level, Index steps) {
    for (std::size_t i = 0; i < N; ++i) positions[i] += steps * level.step[i];
  }

  std::array<Index, N> origin_{};
  std::vector<Level> levels_;  // the fastest first
};

/// Calls `function(run)` on runs that cover N layouts of one shape, on all cores.
template <std::size_t N, class Function>
void forEachRun(const std::array<Layout, N>& layouts, Function function) {
  const Walk<N> walk(layouts);
  forEachBlock(layouts[0].count(), [&](Index begin, Index end) { walk.visit(begin, end, function); });
}

/// Visits every element of N layouts of one shape, in the storage order of the first.
/// `function` gets the element's position in each of them.
template <std::size_t N, class Function>
void forEachElement(const std::array<Layout, N>& layouts, Function function) {
  forEachRun(layouts, [&](Run<N> run) {
    for (Index left = run.length; left > 0; --left) {
      function(run.first);
      for (std::size_t i = 0; i < N; ++i) run.first[i] += run.step[i];
    }
  });
}

}  // namespace gpuconform
