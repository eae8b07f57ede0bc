#pragma once

#include "plain.h"

namespace gpuconform::mutation {

struct SoftmaxCall {
  Index lines, length, lineStep, step;
  bool logarithm;
  const float* x;
  float* y;
};

/// A short line is held in registers, padded to whole lanes. A long one has a running maximum, in parts that merge.
struct OnlineSoftmax : Kernel<SoftmaxCall> {
  using Call = SoftmaxCall;
  static constexpr Index kLanes = 8, kShort = 64, kBlock = 128, kPart = 1024;

  struct Totals {
    float peak, sum;
  };

  void run(const Call& p) override { launch(p); }

  virtual void launch(const Call& p) {
    for (Index line = 0; line < p.lines; ++line) {
      const float* x = p.x + line * p.lineStep;
      const Totals totals = p.length <= kShort ? ofShortLine(p, x) : ofLongLine(p, x);
      write(p, x, totals, p.y + line * p.lineStep);
    }
  }

  virtual Totals ofShortLine(const Call& p, const float* x) {
    const Index padded = (p.length + kLanes - 1) / kLanes * kLanes;
    std::array<float, kShort> held = {};
    for (Index i = 0; i < padded; ++i) held[i] = i < p.length ? x[i * p.step] : -INFINITY;
    float peak = -INFINITY;
    for (Index i = 0; i < padded; ++i) peak = fmaxf(peak, held[i]);
    std::array<float, kLanes> lanes = {};
    for (Index i = 0; i < padded; ++i) lanes[i % kLanes] += expf(held[i] - peak);
    return {peak, acrossLanes(lanes.data())};
  }

  virtual float acrossLanes(float* lanes) {
    for (Index distance = kLanes / 2; distance >= 1; distance /= 2) {
      for (Index lane = 0; lane < distance; ++lane) lanes[lane] += lanes[lane + distance];
    }
    return lanes[0];
  }

  virtual Totals ofLongLine(const Call& p, const float* x) {
    Totals all = {-INFINITY, 0};
    for (Index start = 0; start < p.length; start += kPart) {
      const Index last = min(start + kPart, p.length);
      Totals part = {-INFINITY, 0};
      for (Index first = start; first < last; first += kBlock)
        part = merged(part, ofBlock(x + first * p.step, p.step, min(kBlock, last - first)));
      all = merged(all, part);
    }
    return all;
  }

  virtual Totals ofBlock(const float* x, Index step, Index count) {
    float peak = x[0];
    for (Index i = 1; i < count; ++i) peak = fmaxf(peak, x[i * step]);
    if (peak == -INFINITY) return {peak, 0};
    std::array<float, kLanes> lanes = {};
    Index i = 0;
    for (; step == 1 && i + kLanes <= count; i += kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane) lanes[lane] += expf(x[i + lane] - peak);
    }
    for (; i < count; ++i) lanes[i % kLanes] += expf(x[i * step] - peak);
    return {peak, acrossLanes(lanes.data())};
  }

  virtual Totals merged(Totals one, Totals other) {
    if (other.sum == 0) return one;
    const float peak = fmaxf(one.peak, other.peak);
    const float rescaled = one.sum * expf(one.peak - peak);
    return {peak, rescaled + other.sum * expf(other.peak - peak)};
  }

  virtual void write(const Call& p, const float* x, Totals totals, float* y) {
    const float logarithm = logf(totals.sum);
    const float inverse = 1 / totals.sum;
    for (Index i = 0; i < p.length; ++i) {
      const float shifted = x[i * p.step] - totals.peak;
      y[i * p.step] = p.logarithm ? shifted - logarithm : expf(shifted) * inverse;
    }
  }
};

}  // namespace gpuconform::mutation
