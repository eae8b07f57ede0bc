#pragma once

#include "kernels/thrust/tile.h"

namespace gpuconform::thrust_kernels {

template <class T>
struct FilterGradient {
  const T* x;
  const T* dy;
  ImageStrides xStrides, dyStrides, dwStrides;
  ConvAxis depth, height, width;
  Index images, channelsPerGroup, filtersPerGroup;
  bool flip;
  Scaling<T> scaling;

  // Each tap of each group is a product of its own, of channels by filters.
  GPUCONFORM_HOST_DEVICE void operator()(Index product, Range channels, Range filters) const {
    const Index s = takeDigit(product, width.filter);
    const Index r = takeDigit(product, height.filter);
    const Index t = takeDigit(product, depth.filter);
    const Index firstChannel = product * channelsPerGroup, firstFilter = product * filtersPerGroup;
    Tile<T> tile(channels, filters);
    for (Index image = 0; image < images; ++image) {
      addImage(tile, x + image * xStrides.outer + firstChannel * xStrides.channel,
               dy + image * dyStrides.outer + firstFilter * dyStrides.channel, t, r, s);
    }
    const Index tap = t * dwStrides.depth + r * dwStrides.height + s * dwStrides.width;
    tile.forEach([&](Index channel, Index filter, T sum) {
      scaling.store(sum, tap + (firstFilter + filter) * dwStrides.outer + channel * dwStrides.channel);
    });
  }

  GPUCONFORM_HOST_DEVICE void addImage(Tile<T>& tile, const T* input, const T* gradient, Index t, Index r,
                                       Index s) const {
    for (Index o = 0, d = firstInput(depth, t); o < depth.output; ++o, d += depth.stride) {
      for (Index p = 0, h = firstInput(height, r); p < height.output; ++p, h += height.stride) {
        if (d < 0 || d >= depth.input || h < 0 || h >= height.input) continue;
        for (Index q = 0, w = firstInput(width, s); q < width.output; ++q, w += width.stride) {
          if (w < 0 || w >= width.input) continue;
          tile.add(input + d * xStrides.depth + h * xStrides.height + w * xStrides.width, xStrides.channel,
                   gradient + o * dyStrides.depth + p * dyStrides.height + q * dyStrides.width, dyStrides.channel);
        }
      }
    }
  }

  [[nodiscard]] GPUCONFORM_HOST_DEVICE Index firstInput(const ConvAxis& axis, Index tap) const {
    return (flip ? axis.filter - 1 - tap : tap) * axis.dilation - axis.pad;
  }
};

template <class T>
void convBackwardFilter(const Call<ConvBackwardFilter, T>& call) {
  const ConvBackwardFilter& op = call.op;
  const Operands operands = op.operands();
  const auto axes = op.axes();
  const Index channels = op.c / op.groups, filters = op.k / op.groups;
  launchTiles({op.groups * op.t * op.r * op.s, channels, filters, op.sumLength()},
              FilterGradient<T>{call.x, call.dy, imageStrides(operands[0].layout), imageStrides(operands[1].layout),
                                imageStrides(operands[2].layout), axes[0], axes[1], axes[2], op.n, channels, filters,
                                op.flip, scalingOf(call)});
}

}  // namespace gpuconform::thrust_kernels
