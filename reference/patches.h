#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "reference/ops.h"
#include "reference/tiles.h"

// What the references of the three convolutions share.

namespace gpuconform::patches {

using Point = std::array<Index, 3>;

inline constexpr Index kPadding = -1;

/// Offsets that follow each other in the source, or that are all padding.
struct Streak {
  Index first;
  Index length;
};

inline void findStreaks(const Indices& offsets, std::vector<Streak>& streaks) {
  streaks.clear();
  for (Index i = 0; i < std::ssize(offsets); ++i) {
    const bool goesOn = i > 0 && offsets[i] == (offsets[i - 1] == kPadding ? kPadding : offsets[i - 1] + 1);
    if (!goesOn) streaks.push_back({i, 0});
    ++streaks.back().length;
  }
}

/// Copies `count` channels at each of `offsets` into a matrix, with zeros for padding.
template <class T>
void gather(const T* source, const Indices& offsets, Index channelStep, Index count, T* target, Index targetOffsetStep,
            Index targetChannelStep) {
  const Index length = std::ssize(offsets);
  constexpr Index kShortestCopy = 8;
  if (channelStep == 1 && targetChannelStep == 1 && count >= kShortestCopy) {
    for (Index i = 0; i < length; ++i, target += targetOffsetStep) {
      offsets[i] == kPadding ? std::fill_n(target, count, T{0}) : std::copy_n(source + offsets[i], count, target);
    }
    return;
  }
  thread_local std::vector<Streak> streaks;
  const bool mayRepay = targetOffsetStep == 1 && count >= kShortestCopy;
  if (mayRepay) findStreaks(offsets, streaks);
  const bool goesByStreaks = mayRepay && kShortestCopy * std::ssize(streaks) <= length;
  for (Index channel = 0; channel < count; ++channel, source += channelStep, target += targetChannelStep) {
    if (goesByStreaks) {
      for (const auto [first, size] : streaks)
        offsets[first] == kPadding ? std::fill_n(target + first, size, T{0})
                                   : std::copy_n(source + offsets[first], size, target + first);
    } else {
      for (Index i = 0; i < length; ++i) target[i * targetOffsetStep] = offsets[i] == kPadding ? 0 : source[offsets[i]];
    }
  }
}

/// A batch of matrices with `lines` rows, and a column for each term.
template <class T>
Matrices<T> place(std::vector<T>& storage, const ProductSizes& sizes, Index lines, bool isColumnMajor) {
  storage.resize(std::max<std::size_t>(storage.size(), sizes.batch * lines * sizes.depth));
  return {storage.data(), lines * sizes.depth, isColumnMajor ? 1 : sizes.depth, isColumnMajor ? lines : 1};
}

inline Index positionOf(const ImageStrides& strides, Index image, const Point& at) {
  return image * strides.outer + at[0] * strides.depth + at[1] * strides.height + at[2] * strides.width;
}

/// For each place along an axis of a tensor without gaps, whether it holds a NaN or an infinity.
inline std::vector<bool> nonfiniteAlong(const Array& tensor, int axis) {
  const Layout& layout = tensor.layout();
  std::vector<bool> isNonfinite(layout.shape[axis]);
  withAnyType(tensor.precision(), [&]<class T>(T) {
    const T* values = tensor.storage<T>() + layout.offset;
    for (Index i = 0, count = layout.count(); i < count; ++i) {
      if (!std::isfinite(static_cast<double>(values[i])))
        isNonfinite[i / layout.strides[axis] % layout.shape[axis]] = true;
    }
  });
  return isNonfinite;
}

/// unevenTermCounts(), where a sum runs over so many `planes`. All planes of the output have the same counts, so a
/// product of ones with one image, one channel and one filter gives them.
template <class Op>
Array termCountsByPlane(const Op& op, Index planes) {
  Op plane = op;
  plane.n = plane.c = plane.k = plane.groups = 1;
  std::vector<Array> ones;
  for (const Operand& operand : plane.operands()) {
    const Array& array = ones.emplace_back(Precision::kFloat, operand.layout);
    std::fill_n(array.storage<float>(), array.size(), 1.0F);
  }
  const Array ofPlane = multiply(plane, factorsOf(plane, ones));
  std::for_each_n(ofPlane.storage<float>(), ofPlane.size(), [&](float& count) { count *= static_cast<float>(planes); });

  Array counts(Precision::kFloat, outputOf(op.operands()).layout.withoutGaps());
  Layout repeated{counts.layout().shape, ofPlane.layout().strides};
  repeated.strides[0] = repeated.strides[1] = 0;
  copyElements(ofPlane.viewedAs(repeated), counts);
  return counts;
}

}  // namespace gpuconform::patches
