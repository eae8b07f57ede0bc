#pragma once

#include "gpuconform/kernels/thrust/launch.h"

namespace gpuconform::thrust_kernels {

template <class T>
struct FilterGradient {
  const T* x;
  const T* dy;
  T* dw;
  ImageStrides xStrides, dyStrides, dwStrides;
  ConvAxis depth, height, width;
  Index images, channelsPerGroup, filtersPerGroup;
  bool flip;
  Scaling<T> scaling;

  GPUCONFORM_KERNEL void operator()(Index element) const {
    const Index s = takeDigit(element, width.filter);
    const Index r = takeDigit(element, height.filter);
    const Index t = takeDigit(element, depth.filter);
    const Index channel = takeDigit(element, channelsPerGroup);
    const Index filter = element;
    const T* xChannel = x + (filter / filtersPerGroup * channelsPerGroup + channel) * xStrides.channel;
    T sum = 0;
    for (Index image = 0; image < images; ++image) {
      addImage(sum, xChannel + image * xStrides.outer, dy + image * dyStrides.outer + filter * dyStrides.channel, t, r,
               s);
    }
    scaling.store(sum, dw[filter * dwStrides.outer + channel * dwStrides.channel + t * dwStrides.depth +
                          r * dwStrides.height + s * dwStrides.width]);
  }

  GPUCONFORM_KERNEL void addImage(T& sum, const T* input, const T* gradient, Index t, Index r, Index s) const {
    for (Index o = 0, d = firstInput(depth, t); o < depth.output; ++o, d += depth.stride) {
      for (Index p = 0, h = firstInput(height, r); p < height.output; ++p, h += height.stride) {
        if (d < 0 || d >= depth.input || h < 0 || h >= height.input) continue;
        for (Index q = 0, w = firstInput(width, s); q < width.output; ++q, w += width.stride) {
          if (w < 0 || w >= width.input) continue;
          sum += input[d * xStrides.depth + h * xStrides.height + w * xStrides.width] *
                 gradient[o * dyStrides.depth + p * dyStrides.height + q * dyStrides.width];
        }
      }
    }
  }

  [[nodiscard]] GPUCONFORM_KERNEL Index firstInput(const ConvAxis& axis, Index tap) const {
    return (flip ? axis.filter - 1 - tap : tap) * axis.dilation - axis.pad;
  }

  GPUCONFORM_KERNEL static Index takeDigit(Index& number, Index base) {
    const Index digit = number % base;
    number /= base;
    return digit;
  }
};

template <class T>
void convBackwardFilter(const Call<ConvBackwardFilter, T>& call) {
  const ConvBackwardFilter& op = call.op;
  const Operands operands = op.operands();
  const auto axes = op.axes();
  launch(operands[2].layout.count(), op.sumLength(),
         FilterGradient<T>{call.x, call.dy, call.dw, imageStrides(operands[0].layout), imageStrides(operands[1].layout),
                           imageStrides(operands[2].layout), axes[0], axes[1], axes[2], op.n, op.c / op.groups,
                           op.k / op.groups, op.flip, scalingOf(call)});
}

}  // namespace gpuconform::thrust_kernels
