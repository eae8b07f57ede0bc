#include <numeric>

#include "reference/patches.h"

// conv_forward and conv_backward_data. The filter is the left factor of both.

namespace gpuconform {
namespace {

using namespace patches;

// Seen from its output, either op weighs a window of its source with a filter.
struct Windows {
  const Convolution& op;
  bool isBackward;

  [[nodiscard]] Index sourceChannels() const { return (isBackward ? op.k : op.c) / op.groups; }
  [[nodiscard]] Index targetChannels() const { return (isBackward ? op.c : op.k) / op.groups; }
};

// A matrix product for each group: windows of the source, with a row for each image and position, times the filter,
// with a column for each channel of the output. The sums run over taps and channels. Only a tile of either is written
// out.
template <class T>
class WindowTiles {
 public:
  WindowTiles(const Windows& windows, const Factors& factors)
      : windows_(windows),
        axes_(windows.op.axes()),
        filter_(factors.left.storage<T>() + factors.left.layout().offset),
        source_(factors.right.storage<T>() + factors.right.layout().offset),
        filterStrides_(imageStrides(factors.left.layout())),
        sourceStrides_(imageStrides(factors.right.layout())) {}

  void operator()(const ProductSizes& first, TileProduct<T>& tile) const {
    thread_local Scratch scratch;
    const auto [groups, rows, columns, depth] = tile.sizes;
    const Index channels = windows_.sourceChannels();
    findTargets(first.rows, rows, scratch.targets);
    const Matrices<T> left = place(scratch.source, tile.sizes, rows, sourceStrides_.channel != 1 || channels == 1);
    const Matrices<T> right = place(scratch.filter, tile.sizes, columns, false);
    const Index termStep = windows_.isBackward ? filterStrides_.outer : filterStrides_.channel;
    const Index columnStep = windows_.isBackward ? filterStrides_.channel : filterStrides_.outer;
    const Index groupStep = windows_.op.k / windows_.op.groups * filterStrides_.outer;
    for (Index term = 0; term < depth;) {
      const Index channel = (first.depth + term) % channels;
      const Index count = std::min(channels - channel, depth - term);
      const Point tap = tapOf((first.depth + term) / channels);
      findSources(tap, scratch);
      scratch.weights.resize(columns);
      for (Index column = 0; column < columns; ++column)
        scratch.weights[column] = positionOf(filterStrides_, 0, tap) + (first.columns + column) * columnStep;
      for (Index group = 0; group < groups; ++group) {
        gather(source_ + ((first.batch + group) * channels + channel) * sourceStrides_.channel, scratch.sources,
               sourceStrides_.channel, count, left.data + group * left.entryStep + term * left.columnStep, left.rowStep,
               left.columnStep);
        gather(filter_ + (first.batch + group) * groupStep + channel * termStep, scratch.weights, termStep, count,
               right.data + group * right.entryStep + term, right.rowStep, 1);
      }
      term += count;
    }
    tile.left = {left.data, left.entryStep, left.rowStep, left.columnStep};
    tile.right = {right.data, right.entryStep, right.columnStep, right.rowStep};
  }

 private:
  struct Target {
    Index image;
    Point at;
  };

  struct Scratch {
    std::vector<Target> targets;
    Indices sources;
    Indices weights;
    std::vector<T> source;
    std::vector<T> filter;
  };

  void findTargets(Index first, Index count, std::vector<Target>& targets) const {
    Point extents{};
    Target target{first, {}};
    for (int axis = 2; axis >= 0; --axis) {
      extents[axis] = windows_.isBackward ? axes_[axis].input : axes_[axis].output;
      target.at[axis] = target.image % extents[axis];
      target.image /= extents[axis];
    }
    targets.resize(count);
    for (Target& each : targets) {
      each = target;
      int axis = 2;
      for (; axis >= 0 && ++target.at[axis] == extents[axis]; --axis) target.at[axis] = 0;
      if (axis < 0) ++target.image;
    }
  }

  [[nodiscard]] Point tapOf(Index number) const {
    return {number / axes_[2].filter / axes_[1].filter, number / axes_[2].filter % axes_[1].filter,
            number % axes_[2].filter};
  }

  [[nodiscard]] Index sourceAlong(const ConvAxis& axis, Index target, Index tap) const {
    const Index shift = (windows_.op.flip ? axis.filter - 1 - tap : tap) * axis.dilation - axis.pad;
    Index source = windows_.isBackward ? target - shift : target * axis.stride + shift;
    if (windows_.isBackward && axis.stride > 1) source = source % axis.stride == 0 ? source / axis.stride : kPadding;
    return source >= 0 && source < (windows_.isBackward ? axis.output : axis.input) ? source : kPadding;
  }

  void findSources(const Point& tap, Scratch& scratch) const {
    scratch.sources.resize(scratch.targets.size());
    Point last = {-1, -1, -1};
    Point at{};
    std::ranges::transform(scratch.targets, scratch.sources.begin(), [&](const Target& target) {
      // Divisions are slow, and neighbours differ along one axis.
      for (int axis = 0; axis < 3; ++axis) {
        if (target.at[axis] != last[axis]) at[axis] = sourceAlong(axes_[axis], target.at[axis], tap[axis]);
      }
      last = target.at;
      return std::min({at[0], at[1], at[2]}) == kPadding ? kPadding : positionOf(sourceStrides_, target.image, at);
    });
  }

  Windows windows_;
  std::array<ConvAxis, 3> axes_;
  const T* filter_;
  const T* source_;
  ImageStrides filterStrides_;
  ImageStrides sourceStrides_;
};

Array multiplyWindows(const Windows& windows, const Layout& output, const Factors& factors,
                      const std::optional<PlainOrder>& order) {
  // The products have the channels outermost.
  std::vector<int> axes(output.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[0], axes[1]);
  const Array byChannel(factors.left.precision(), Layout::packed(output.shape, axes));
  const ProductSizes sizes = {windows.op.groups, output.count() / output.shape[1], windows.targetChannels(),
                              windows.op.taps() * windows.sourceChannels()};
  withType(byChannel.precision(), [&]<class T>(T) {
    multiplyByTiles<T>(sizes, WindowTiles<T>(windows, factors), order, byChannel.storage<T>());
  });
  if (output.shape[1] == 1 || (output.shape[0] == 1 && windows.op.layout == ImageLayout::kNchw))
    return byChannel.viewedAs(output.withoutGaps());
  Array product(byChannel.precision(), output.withoutGaps());
  copyElements(byChannel, product);
  return product;
}

// For each tap of an axis, the position of the source that it joins with one of the output, or -1 if there is none.
Indices partnersOf(const Windows& windows, const ConvAxis& axis, Index position) {
  Indices partners(axis.filter, -1);
  for (Index tap = 0; tap < axis.filter; ++tap) {
    const Index inMap = windows.isBackward ? (position + axis.pad - tap * axis.dilation) / axis.stride : position;
    const Index inImage = inMap * axis.stride + tap * axis.dilation - axis.pad;
    const bool areBothThere = inMap >= 0 && inMap < axis.output && inImage >= 0 && inImage < axis.input;
    if (areBothThere && (!windows.isBackward || inImage == position))
      partners[tap] = windows.isBackward ? inMap : inImage;
  }
  if (windows.op.flip) std::ranges::reverse(partners);
  return partners;
}

void addWindowTerms(const Windows& windows, const Factors& factors, const Indices& at, Sum& sum) {
  const Convolution& op = windows.op;
  const auto axes = op.axes();
  const Indices depths = partnersOf(windows, axes[0], at.size() == 5 ? at[2] : 0);
  const Indices heights = partnersOf(windows, axes[1], at[at.size() - 2]);
  const Indices widths = partnersOf(windows, axes[2], at.back());
  const ImageStrides filter = imageStrides(factors.left.layout());
  const ImageStrides source = imageStrides(factors.right.layout());
  const Index firstChannel = at[1] / windows.targetChannels() * windows.sourceChannels();
  const auto joined = [](const Indices& partners) { return std::ssize(partners) - std::ranges::count(partners, -1); };
  sum.loops = {joined(depths), joined(heights), joined(widths), windows.sourceChannels()};
  for (Index tap = 0; tap < op.taps(); ++tap) {
    const Index t = tap / op.s / op.r;
    const Index r = tap / op.s % op.r;
    const Index s = tap % op.s;
    for (Index i = 0; i < windows.sourceChannels(); ++i) {
      const Index k = windows.isBackward ? firstChannel + i : at[1];
      const Index c = windows.isBackward ? at[1] % windows.targetChannels() : i;
      const double weight = factors.left[op.offset + k * filter.outer + c * filter.channel + t * filter.depth +
                                         r * filter.height + s * filter.width];
      if (std::min({depths[t], heights[r], widths[s]}) < 0) {
        sum.meetImplicitZero(weight);
      } else {
        sum.terms.push_back(
            {weight, factors.right[op.offset + at[0] * source.outer + (firstChannel + i) * source.channel +
                                   depths[t] * source.depth + heights[r] * source.height + widths[s] * source.width]});
      }
    }
  }
}

TermSource windowTerms(const Convolution& op, bool isBackward, const Factors& factors) {
  return [op, isBackward, factors, nonfinite = nonfiniteAlong(factors.right, 0)](const Indices& at, Sum& sum) {
    addWindowTerms({op, isBackward}, factors, at, sum);
    sum.isNearNonfinite = nonfinite[at[0]];
  };
}

}  // namespace

Array multiply(const ConvForward& op, const Factors& factors, const std::optional<PlainOrder>& order) {
  return multiplyWindows({op, false}, outputOf(op.operands()).layout, factors, order);
}

Array multiply(const ConvBackwardData& op, const Factors& factors, const std::optional<PlainOrder>& order) {
  return multiplyWindows({op, true}, outputOf(op.operands()).layout, factors, order);
}

std::optional<Array> unevenTermCounts(const ConvForward& op) {
  if (std::ranges::max(op.pad) == 0) return std::nullopt;
  return termCountsByPlane(op, op.c / op.groups);
}

std::optional<Array> unevenTermCounts(const ConvBackwardData& op) {
  if (op.taps() == 1 && std::ranges::max(op.stride) == 1) return std::nullopt;
  return termCountsByPlane(op, op.k / op.groups);
}

TermSource termSource(const ConvForward& op, const Factors& factors) { return windowTerms(op, false, factors); }
TermSource termSource(const ConvBackwardData& op, const Factors& factors) { return windowTerms(op, true, factors); }

}  // namespace gpuconform
