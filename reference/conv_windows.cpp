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
        sourceStrides_(imageStrides(factors.right.layout())) {
    while (runAxis_ > 0 && extentOf(runAxis_) == 1) --runAxis_;
  }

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
      findSources(tap, rows, scratch);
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
  // Positions of the output that follow each other along runAxis_.
  struct Targets {
    Index image;
    Point first;
    Index count;
  };

  struct Scratch {
    std::vector<Targets> targets;
    Indices sources;
    Indices weights;
    std::vector<T> source;
    std::vector<T> filter;
  };

  [[nodiscard]] Index extentOf(int axis) const { return windows_.isBackward ? axes_[axis].input : axes_[axis].output; }

  void findTargets(Index first, Index count, std::vector<Targets>& targets) const {
    Targets run{first, {}, 0};
    for (int axis = 2; axis >= 0; --axis) {
      run.first[axis] = run.image % extentOf(axis);
      run.image /= extentOf(axis);
    }
    targets.clear();
    for (; count > 0; count -= run.count) {
      run.count = std::min(count, extentOf(runAxis_) - run.first[runAxis_]);
      targets.push_back(run);
      run.first[runAxis_] = 0;
      int axis = runAxis_ - 1;
      for (; axis >= 0 && ++run.first[axis] == extentOf(axis); --axis) run.first[axis] = 0;
      if (axis < 0) ++run.image;
    }
  }

  [[nodiscard]] Point tapOf(Index number) const {
    return {number / axes_[2].filter / axes_[1].filter, number / axes_[2].filter % axes_[1].filter,
            number % axes_[2].filter};
  }

  // Of some targets in a row along one axis, those that a tap joins with the source. They are evenly spaced.
  struct Joined {
    Index first;
    Index source;
    Index count;
  };

  [[nodiscard]] Joined joinedAlong(int axisNumber, Index firstTarget, Index targets, Index tap) const {
    const ConvAxis& axis = axes_[axisNumber];
    const Index shift = (windows_.op.flip ? axis.filter - 1 - tap : tap) * axis.dilation - axis.pad;
    // The first position of the map that the tap joins with this place of the image, or a later one.
    const auto reaching = [&](Index place) {
      return place <= shift ? 0 : (axis.stride == 1 ? place - shift : partsOf(place - shift, axis.stride));
    };
    if (windows_.isBackward) {
      const Index source = reaching(firstTarget);
      return {source * axis.stride + shift - firstTarget, source,
              std::min(reaching(firstTarget + targets), axis.output) - source};
    }
    const Index target = std::max(firstTarget, reaching(0));
    return {target - firstTarget, target * axis.stride + shift,
            std::min(reaching(axis.input), firstTarget + targets) - target};
  }

  void findSources(const Point& tap, Index rows, Scratch& scratch) const {
    const Index stride = axes_[runAxis_].stride;
    const Index targetStep = windows_.isBackward ? stride : 1;
    Point step{};
    step[runAxis_] = windows_.isBackward ? 1 : stride;
    const Index sourceStep = positionOf(sourceStrides_, 0, step);
    scratch.sources.assign(rows, kPadding);
    Index* sources = scratch.sources.data();
    std::array<Joined, 3> joined{};
    Targets last{0, {-1, -1, -1}, 0};
    for (const Targets& run : scratch.targets) {
      // Divisions are slow, and neighbours differ along one axis.
      for (int axis = 0; axis < 3; ++axis) {
        const bool isRun = axis == runAxis_;
        if (run.first[axis] != last.first[axis] || (isRun && run.count != last.count))
          joined[axis] = joinedAlong(axis, run.first[axis], isRun ? run.count : 1, tap[axis]);
      }
      last = run;
      if (std::min({joined[0].count, joined[1].count, joined[2].count}) > 0) {
        const Index source =
            positionOf(sourceStrides_, run.image, {joined[0].source, joined[1].source, joined[2].source});
        const Joined& along = joined[runAxis_];
        for (Index i = 0; i < along.count; ++i) sources[along.first + i * targetStep] = source + i * sourceStep;
      }
      sources += run.count;
    }
  }

  Windows windows_;
  std::array<ConvAxis, 3> axes_;
  const T* filter_;
  const T* source_;
  ImageStrides filterStrides_;
  ImageStrides sourceStrides_;
  int runAxis_ = 2;  // the last with several positions in the output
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
