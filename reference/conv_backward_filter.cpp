#include <algorithm>
#include <array>

#include "gpuconform/ops/parallel.h"
#include "gpuconform/reference/eigen_views.h"
#include "gpuconform/reference/ops.h"

namespace gpuconform {
namespace {

using Point = std::array<Index, 3>;

// The gradient as a matrix product: for each group, (patches of x)' * dy, with one row per image and output position.
template <class T>
class Patches {
 public:
  Patches(const ConvBackwardFilter& op, const Factors& factors)
      : op_(op),
        axes_(op.axes()),
        x_(factors.left.storage<T>() + factors.left.layout().offset),
        dy_(factors.right.storage<T>() + factors.right.layout().offset),
        xStrides_(imageStrides(factors.left.layout())),
        dyStrides_(imageStrides(factors.right.layout())) {}

  // The group's filters, one per column.
  [[nodiscard]] Matrix<T> gradient(Index group) const {
    const Index taps = op_.t * op_.r * op_.s;
    const Index channels = op_.c / op_.groups;
    const Index filters = op_.k / op_.groups;
    const Index length = op_.sumLength();
    const Index rowsAtOnce = std::max<Index>(256, (Index{1} << 21) / (channels * taps + filters));
    Matrix<T> total = Matrix<T>::Zero(channels * taps, filters);
    for (Index first = 0; first < length; first += rowsAtOnce) {
      const Index rows = std::min(rowsAtOnce, length - first);
      Matrix<T> patches(rows, channels * taps);
      Matrix<T> dy(rows, filters);
      fillColumns(patches, first,
                  [&](Index column) { return readerOfX(group * channels + column / taps, column % taps); });
      fillColumns(dy, first, [&](Index column) { return readerOfDy(group * filters + column); });
      total.noalias() += patches.transpose() * dy;
    }
    return total;
  }

 private:
  template <class MakeReader>
  void fillColumns(Matrix<T>& matrix, Index first, MakeReader makeReader) const {
    const auto fill = [&](Index begin, Index end) {
      for (Index column = begin; column < end; ++column) {
        const auto read = makeReader(column);
        Point at = {first / axes_[2].output / axes_[1].output % axes_[0].output,
                    first / axes_[2].output % axes_[1].output, first % axes_[2].output};
        Index image = first / axes_[2].output / axes_[1].output / axes_[0].output;
        for (Index row = 0; row < matrix.rows(); ++row) {
          matrix(row, column) = read(image, at);
          int axis = 2;
          for (; axis >= 0 && ++at[axis] == axes_[axis].output; --axis) at[axis] = 0;
          if (axis < 0) ++image;
        }
      }
    };
    forEachBlock(matrix.cols(), fill, kBlockSize / matrix.rows() + 1);
  }

  static Index positionOf(const ImageStrides& strides, Index image, Index channel, const Point& at) {
    return image * strides.outer + channel * strides.channel + at[0] * strides.depth + at[1] * strides.height +
           at[2] * strides.width;
  }

  [[nodiscard]] auto readerOfX(Index channel, Index tapNumber) const {
    if (op_.flip) tapNumber = op_.t * op_.r * op_.s - 1 - tapNumber;
    const Point tap = {tapNumber / (op_.r * op_.s), tapNumber / op_.s % op_.r, tapNumber % op_.s};
    return [=, this](Index image, Point at) -> T {
      for (int axis = 0; axis < 3; ++axis) {
        at[axis] = at[axis] * axes_[axis].stride + tap[axis] * axes_[axis].dilation - axes_[axis].pad;
        if (at[axis] < 0 || at[axis] >= axes_[axis].input) return 0;
      }
      return x_[positionOf(xStrides_, image, channel, at)];
    };
  }

  [[nodiscard]] auto readerOfDy(Index filter) const {
    return [=, this](Index image, const Point& at) { return dy_[positionOf(dyStrides_, image, filter, at)]; };
  }

  const ConvBackwardFilter& op_;
  std::array<ConvAxis, 3> axes_;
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

void addTerms(const ConvBackwardFilter& op, const Factors& factors, const Indices& at, Sum& sum) {
  const auto axes = op.axes();
  const Indices depths = inputPositions(axes[0], at.size() == 5 ? at[2] : 0, op.flip);
  const Indices heights = inputPositions(axes[1], at[at.size() - 2], op.flip);
  const Indices widths = inputPositions(axes[2], at.back(), op.flip);
  const ImageStrides x = imageStrides(factors.left.layout());
  const ImageStrides dy = imageStrides(factors.right.layout());
  const Index channel = at[0] / (op.k / op.groups) * (op.c / op.groups) + at[1];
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

Array multiply(const ConvBackwardFilter& op, const Factors& factors) {
  const Layout layout = op.operands().back().layout.withoutGaps();
  const Array byFilter(factors.left.precision(), Layout::rowMajor(layout.shape));
  withType(byFilter.precision(), [&]<class T>(T) {
    const Patches<T> patches(op, factors);
    const auto computeGroups = [&](Index begin, Index end) {
      for (Index group = begin; group < end; ++group) {
        const Matrix<T> filters = patches.gradient(group);
        std::copy_n(filters.data(), filters.size(), byFilter.storage<T>() + group * filters.size());
      }
    };
    forEachBlock(op.groups, computeGroups, 16);
  });
  Array product(byFilter.precision(), layout);
  copyElements(byFilter, product);
  return product;
}

TermSource termSource(const ConvBackwardFilter& op, const Factors& factors) {
  return [op, factors](const Indices& at, Sum& sum) { addTerms(op, factors, at, sum); };
}

}  // namespace gpuconform
