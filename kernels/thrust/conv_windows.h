#pragma once

#include "kernels/thrust/gemm.h"

namespace gpuconform::thrust_kernels {

/// conv_forward and conv_backward_data: each output position weighs a window of the source with the filter.
template <class T>
struct Windows {
  bool isBackward;
  const T* source;
  const T* filter;
  ImageStrides sourceStrides, filterStrides, targetStrides;
  ConvAxis depth, height, width;
  Index sourceChannels, targetChannels;  // of a group
  bool flip;
  Scaling<T> scaling;
  Epilogue<T> epilogue;

  // Each position of each group is a product of its own, of images by channels.
  GPUCONFORM_HOST_DEVICE void operator()(Index product, Range images, Range channels) const {
    const Index w = takeDigit(product, extentOf(width));
    const Index h = takeDigit(product, extentOf(height));
    const Index d = takeDigit(product, extentOf(depth));
    const T* ofGroup = source + product * sourceChannels * sourceStrides.channel;
    const T* weights = filter + product * (isBackward ? sourceChannels : targetChannels) * filterStrides.outer;
    const Index termStep = isBackward ? filterStrides.outer : filterStrides.channel;
    const Index channelStep = isBackward ? filterStrides.channel : filterStrides.outer;
    Tile<T> tile(images, channels);
    for (Index t = 0; t < depth.filter; ++t) {
      const Index z = sourceOf(depth, d, t);
      for (Index r = 0; z >= 0 && r < height.filter; ++r) {
        const Index y = sourceOf(height, h, r);
        for (Index s = 0; y >= 0 && s < width.filter; ++s) {
          const Index x = sourceOf(width, w, s);
          for (Index i = 0; x >= 0 && i < sourceChannels; ++i) {
            tile.add(ofGroup + placeOf(sourceStrides, z, y, x) + i * sourceStrides.channel, sourceStrides.outer,
                     weights + placeOf(filterStrides, t, r, s) + i * termStep, channelStep);
          }
        }
      }
    }
    tile.forEach([&](Index image, Index inGroup, T sum) {
      const Index channel = product * targetChannels + inGroup;
      const Index position =
          image * targetStrides.outer + channel * targetStrides.channel + placeOf(targetStrides, d, h, w);
      scaling.output.set(position, epilogue.finish(scaling.scaled(sum, position), image, channel));
    });
  }

  [[nodiscard]] GPUCONFORM_HOST_DEVICE Index extentOf(const ConvAxis& axis) const {
    return isBackward ? axis.input : axis.output;
  }

  // Negative if there is none.
  [[nodiscard]] GPUCONFORM_HOST_DEVICE Index sourceOf(const ConvAxis& axis, Index target, Index tap) const {
    const Index shift = (flip ? axis.filter - 1 - tap : tap) * axis.dilation - axis.pad;
    if (!isBackward) return target * axis.stride + shift < axis.input ? target * axis.stride + shift : -1;
    const Index steps = axis.stride == 1 ? target - shift : (target - shift) / axis.stride;
    return steps * axis.stride + shift == target && steps < axis.output ? steps : -1;
  }

  GPUCONFORM_HOST_DEVICE static Index placeOf(const ImageStrides& strides, Index z, Index y, Index x) {
    return z * strides.depth + y * strides.height + x * strides.width;
  }
};

template <class Op, class T>
void convolveWindows(const Call<Op, T>& call, const T* source, const Epilogue<T>& epilogue) {
  constexpr bool kIsBackward = std::is_same_v<Op, ConvBackwardData>;
  const Op& op = call.op;
  const Operands operands = op.operands();
  const Layout& target = operands.back().layout;
  const auto axes = op.axes();
  const Index channels = target.shape[1] / op.groups;
  launchTiles({target.count() / op.n / channels, op.n, channels, op.sumLength()},
              Windows<T>{kIsBackward, source, call.filter, imageStrides(operands[0].layout),
                         imageStrides(operands[1].layout), imageStrides(target), axes[0], axes[1], axes[2],
                         operands[0].layout.shape[1] / op.groups, channels, op.flip, scalingOf(call), epilogue});
}

template <class T>
void convForward(const Call<ConvForward, T>& call) {
  Epilogue<T> epilogue{};
  epilogue.bias = call.operand("bias").template as<const T>();
  epilogue.biasAxis = call.op.biasAxis;
  epilogue.activation = call.op.activation;
  convolveWindows(call, call.x, epilogue);
}

template <class T>
void convBackwardData(const Call<ConvBackwardData, T>& call) {
  convolveWindows(call, call.dy, Epilogue<T>{});
}

}  // namespace gpuconform::thrust_kernels
