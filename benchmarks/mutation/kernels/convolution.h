#pragma once

#include "plain.h"

namespace gpuconform::mutation {

struct ConvolutionCall {
  struct Axis {
    Index input, taps, output, stride, pad, dilation;
  };
  struct Steps {
    Index outer, channel, row, column;
  };

  Index images, channels, filters, groups;  ///< the channels and filters of one group
  Axis down, across;
  Steps ofX, ofW, ofY;
  bool flips;
  float alpha, beta;
  const float *x, *w;
  float* y;
  Scratch scratch;
};

/// Forward, in two dimensions: a GEMM on tiles of gathered patches, with paths for 1 x 1 filters and for depthwise.
struct ForwardConvolution : Kernel<ConvolutionCall> {
  using Call = ConvolutionCall;
  static constexpr Index kPixels = 16, kTerms = 48;

  struct Pixel {
    Index image, row, column;
  };

  void run(const Call& p) override { launch(p); }

  virtual void launch(const Call& p) {
    const Index pixels = p.images * p.down.output * p.across.output;
    float* patches = p.scratch(kPixels * kTerms);
    float* sums = p.scratch(kPixels * p.filters);
    for (Index group = 0; group < p.groups; ++group) {
      if (p.channels == 1 && p.filters == 1) {
        for (Index number = 0; number < pixels; ++number) depthwise(p, group, pixelAt(p, number));
      } else {
        for (Index first = 0; first < pixels; first += kPixels)
          tile(p, group, first, min(kPixels, pixels - first), patches, sums);
      }
    }
  }

  virtual Pixel pixelAt(const Call& p, Index number) {
    const Index line = number / p.across.output;
    return {line / p.down.output, line % p.down.output, number % p.across.output};
  }

  virtual void depthwise(const Call& p, Index channel, Pixel at) {
    const Index top = at.row * p.down.stride - p.down.pad;
    const Index left = at.column * p.across.stride - p.across.pad;
    const float* x = p.x + at.image * p.ofX.outer + channel * p.ofX.channel;
    float sum = 0;
    for (Index r = 0; r < p.down.taps; ++r) {
      const Index row = top + r * p.down.dilation;
      if (row < 0 || row >= p.down.input) continue;
      for (Index s = 0; s < p.across.taps; ++s) {
        const Index column = left + s * p.across.dilation;
        if (column < 0 || column >= p.across.input) continue;
        sum += x[row * p.ofX.row + column * p.ofX.column] * weight(p, channel, r * p.across.taps + s);
      }
    }
    store(p, at, channel, sum);
  }

  virtual float weight(const Call& p, Index filter, Index term) {
    Index tap = term / p.channels;
    if (p.flips) tap = p.down.taps * p.across.taps - 1 - tap;
    const Index place = tap / p.across.taps * p.ofW.row + tap % p.across.taps * p.ofW.column;
    return p.w[filter * p.ofW.outer + term % p.channels * p.ofW.channel + place];
  }

  virtual void tile(const Call& p, Index group, Index first, Index count, float* patches, float* sums) {
    const Index terms = p.channels * p.down.taps * p.across.taps;
    for (Index i = 0; i < kPixels * p.filters; ++i) sums[i] = 0;
    for (Index l0 = 0; l0 < terms; l0 += kTerms) {
      const Index depth = min(kTerms, terms - l0);
      for (Index i = 0; i < count; ++i) gather(p, group, pixelAt(p, first + i), l0, depth, patches + i);
      for (Index f = 0; f < p.filters; ++f)
        accumulate(p, group * p.filters + f, l0, depth, count, patches, sums + f * kPixels);
    }
    for (Index i = 0; i < count; ++i) {
      const Pixel at = pixelAt(p, first + i);
      for (Index f = 0; f < p.filters; ++f) store(p, at, group * p.filters + f, sums[f * kPixels + i]);
    }
  }

  virtual void gather(const Call& p, Index group, Pixel at, Index l0, Index depth, float* to) {
    const float* x = p.x + at.image * p.ofX.outer + group * p.channels * p.ofX.channel;
    if (p.down.taps * p.across.taps == 1 && p.down.pad == 0 && p.across.pad == 0) {
      x += at.row * p.down.stride * p.ofX.row + at.column * p.across.stride * p.ofX.column;
      for (Index l = 0; l < depth; ++l) to[l * kPixels] = x[(l0 + l) * p.ofX.channel];
      return;
    }
    for (Index l = 0; l < depth; ++l) {
      const Index tap = (l0 + l) / p.channels;
      const Index row = at.row * p.down.stride + tap / p.across.taps * p.down.dilation - p.down.pad;
      const Index column = at.column * p.across.stride + tap % p.across.taps * p.across.dilation - p.across.pad;
      const bool isInside = row >= 0 && row < p.down.input && column >= 0 && column < p.across.input;
      to[l * kPixels] =
          isInside ? x[(l0 + l) % p.channels * p.ofX.channel + row * p.ofX.row + column * p.ofX.column] : 0;
    }
  }

  virtual void accumulate(const Call& p, Index filter, Index l0, Index depth, Index count, const float* patches,
                          float* sums) {
    std::array<float, kPixels> own = {};
    for (Index l = 0; l < depth; ++l) {
      const float factor = weight(p, filter, l0 + l);
      for (Index i = 0; i < count; ++i) own[i] += factor * patches[l * kPixels + i];
    }
    for (Index i = 0; i < count; ++i) sums[i] += own[i];
  }

  virtual void store(const Call& p, Pixel at, Index filter, float sum) {
    float* y = p.y + at.image * p.ofY.outer + filter * p.ofY.channel + at.row * p.ofY.row + at.column * p.ofY.column;
    float value = p.alpha == 0 ? 0 : p.alpha * sum;
    if (p.beta != 0) value += p.beta * y[0];
    y[0] = value;
  }
};

}  // namespace gpuconform::mutation
