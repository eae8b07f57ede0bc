#include <algorithm>
#include <array>
#include <numeric>

#include "reference/patches.h"

namespace gpuconform {
namespace {

using namespace patches;

// The gradient as a matrix product for each group: patches of x, with a row for each tap and channel, times dy, with a
// column for each filter. The sums run over images and output positions. Only a tile of either is ever written out.
template <class T>
class Patches {
 public:
  Patches(const ConvBackwardFilter& op, const Factors& factors)
      : axes_(op.axes()),
        flip_(op.flip),
        channels_(op.c / op.groups),
        filters_(op.k / op.groups),
        x_(factors.left.storage<T>() + factors.left.layout().offset),
        dy_(factors.right.storage<T>() + factors.right.layout().offset),
        xStrides_(imageStrides(factors.left.layout())),
        dyStrides_(imageStrides(factors.right.layout())) {}

  void operator()(const ProductSizes& first, TileProduct<T>& tile) const {
    thread_local Scratch scratch;
    const auto [groups, rows, columns, depth] = tile.sizes;
    findStretches(first.depth, depth, scratch.stretches);
    scratch.offsets.resize(depth);

    // Each is written in the order in which it is read.
    const Matrices<T> x = place(scratch.x, tile.sizes, rows, xStrides_.channel == 1 && channels_ > 1);
    for (Index row = 0; row < rows;) {
      const Index channel = (first.rows + row) % channels_;
      const Index count = std::min(channels_ - channel, rows - row);
      findInX((first.rows + row) / channels_, scratch);
      for (Index group = 0; group < groups; ++group) {
        gather(x_ + ((first.batch + group) * channels_ + channel) * xStrides_.channel, scratch.offsets,
               xStrides_.channel, count, x.data + group * x.entryStep + row * x.rowStep, x.columnStep, x.rowStep);
      }
      row += count;
    }
    tile.left = {x.data, x.entryStep, x.rowStep, x.columnStep};

    const Matrices<T> dy = place(scratch.dy, tile.sizes, columns, dyStrides_.channel == 1 && filters_ > 1);
    findInDy(scratch);
    for (Index group = 0; group < groups; ++group) {
      gather(dy_ + ((first.batch + group) * filters_ + first.columns) * dyStrides_.channel, scratch.offsets,
             dyStrides_.channel, columns, dy.data + group * dy.entryStep, dy.columnStep, dy.rowStep);
    }
    tile.right = {dy.data, dy.entryStep, dy.columnStep, dy.rowStep};
  }

 private:
  // Output positions that follow each other in a row of an image.
  struct Stretch {
    Index image;
    Point first;
    Index length;
  };

  struct Scratch {
    std::vector<Stretch> stretches;
    Indices offsets;
    std::vector<T> x;
    std::vector<T> dy;
  };

  void findStretches(Index firstTerm, Index count, std::vector<Stretch>& stretches) const {
    Point at{};
    Index image = firstTerm;
    for (int axis = 2; axis >= 0; --axis) {
      at[axis] = image % axes_[axis].output;
      image /= axes_[axis].output;
    }
    for (stretches.clear(); count > 0; count -= stretches.back().length) {
      stretches.push_back({image, at, std::min(count, axes_[2].output - at[2])});
      at[2] = 0;
      int axis = 1;
      for (; axis >= 0 && ++at[axis] == axes_[axis].output; --axis) at[axis] = 0;
      if (axis < 0) ++image;
    }
  }

  void findInX(Index tap, Scratch& scratch) const {
    Point shift{};
    for (int axis = 2; axis >= 0; --axis) {
      const ConvAxis& along = axes_[axis];
      shift[axis] = (flip_ ? along.filter - 1 - tap % along.filter : tap % along.filter) * along.dilation - along.pad;
      tap /= along.filter;
    }
    const auto isInside = [&](int axis, Index at) { return at >= 0 && at < axes_[axis].input; };
    Index* offset = scratch.offsets.data();
    for (const Stretch& stretch : scratch.stretches) {
      const Point at = {stretch.first[0] * axes_[0].stride + shift[0], stretch.first[1] * axes_[1].stride + shift[1],
                        0};
      const bool isRowInside = isInside(0, at[0]) && isInside(1, at[1]);
      const Index row = positionOf(xStrides_, stretch.image, at);
      for (Index i = 0; i < stretch.length; ++i) {
        const Index column = (stretch.first[2] + i) * axes_[2].stride + shift[2];
        *offset++ = isRowInside && isInside(2, column) ? row + column * xStrides_.width : kPadding;
      }
    }
  }

  void findInDy(Scratch& scratch) const {
    Index* offset = scratch.offsets.data();
    for (const Stretch& stretch : scratch.stretches) {
      const Index first = positionOf(dyStrides_, stretch.image, stretch.first);
      for (Index i = 0; i < stretch.length; ++i) *offset++ = first + i * dyStrides_.width;
    }
  }

  std::array<ConvAxis, 3> axes_;
  bool flip_;
  Index channels_;  // of a group
  Index filters_;
  const T* x_;
  const T* dy_;
  ImageStrides xStrides_;
  ImageStrides dyStrides_;
};

// For each output position of an axis, the input position that a tap reads there, or -1 for padding.
Indices inputPositions(const ConvAxis& axis, Index tap, bool flip) {
  Indices positions(axis.output);
  for (Index output = 0; output < axis.output; ++output) {
    const Index input = output * axis.stride + (flip ? axis.filter - 1 - tap : tap) * axis.dilation - axis.pad;
    positions[output] = input >= 0 && input < axis.input ? input : -1;
  }
  return positions;
}

// The channel of x that an element of dw draws on.
Index channelOf(const ConvBackwardFilter& op, const Indices& at) {
  return at[0] / (op.k / op.groups) * (op.c / op.groups) + at[1];
}

void addTerms(const ConvBackwardFilter& op, const Factors& factors, const Indices& at, Sum& sum) {
  const auto axes = op.axes();
  const Indices depths = inputPositions(axes[0], at.size() == 5 ? at[2] : 0, op.flip);
  const Indices heights = inputPositions(axes[1], at[at.size() - 2], op.flip);
  const Indices widths = inputPositions(axes[2], at.back(), op.flip);
  const ImageStrides x = imageStrides(factors.left.layout());
  const ImageStrides dy = imageStrides(factors.right.layout());
  const Index channel = channelOf(op, at);
  const auto inImage = [](const Indices& positions) {
    return std::ranges::count_if(positions, [](Index position) { return position >= 0; });
  };
  sum.loops = {op.n, inImage(depths), inImage(heights), inImage(widths)};
  sum.terms.reserve(op.sumLength());
  for (Index line = 0; line < op.n * axes[0].output * axes[1].output; ++line) {
    const Index image = line / axes[1].output / axes[0].output;
    const Index o = line / axes[1].output % axes[0].output;
    const Index p = line % axes[1].output;
    const Index xLine = op.offset + image * x.outer + channel * x.channel + depths[o] * x.depth + heights[p] * x.height;
    const Index dyLine = op.offset + image * dy.outer + at[0] * dy.channel + o * dy.depth + p * dy.height;
    for (Index q = 0; q < axes[2].output; ++q) {
      const double gradient = factors.right[dyLine + q * dy.width];
      if (std::min({depths[o], heights[p], widths[q]}) < 0) {
        sum.meetImplicitZero(gradient);
      } else {
        sum.terms.push_back({factors.left[xLine + widths[q] * x.width], gradient});
      }
    }
  }
}

}  // namespace

Array multiply(const ConvBackwardFilter& op, const Factors& factors, const std::optional<PlainOrder>& order) {
  const Layout layout = outputOf(op.operands()).layout.withoutGaps();
  const Index taps = op.t * op.r * op.s;
  const Index channels = op.c / op.groups;
  // The products have the channels innermost, as NHWC has.
  std::vector<int> axes(layout.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  const Array byTap(factors.left.precision(), Layout::packed(layout.shape, axes));
  withType(byTap.precision(), [&]<class T>(T) {
    multiplyByTiles<T>({op.groups, taps * channels, op.k / op.groups, op.sumLength()}, Patches<T>(op, factors), order,
                       byTap.storage<T>());
  });
  if (op.layout == ImageLayout::kNhwc || taps == 1 || channels == 1) return byTap.viewedAs(layout);
  Array product(byTap.precision(), layout);
  copyElements(byTap, product);
  return product;
}

std::optional<Array> unevenTermCounts(const ConvBackwardFilter& op) {
  if (std::ranges::max(op.pad) == 0) return std::nullopt;
  return termCountsByPlane(op, op.n);
}

TermSource termSource(const ConvBackwardFilter& op, const Factors& factors) {
  return [op, factors, nonfinite = nonfiniteAlong(factors.left, 1)](const Indices& at, Sum& sum) {
    addTerms(op, factors, at, sum);
    sum.isNearNonfinite = nonfinite[channelOf(op, at)];
  };
}

}  // namespace gpuconform
