#pragma once

#include "plain.h"

namespace gpuconform::mutation {

struct LayerNormCall {
  Index rows, length, ld;
  float eps;
  const Bfloat16 *x, *weight, *bias;
  Bfloat16* y;
};

/// In bfloat16. A short row has two passes. A long one has the moments of chunks, merged as Chan et al. do.
struct ChunkedLayerNorm : Kernel<LayerNormCall> {
  using Call = LayerNormCall;
  static constexpr Index kVector = 8, kChunk = 256, kWarps = 4;

  struct Moments {
    float count, mean, squares;
  };

  void run(const Call& p) override { launch(p); }

  virtual void launch(const Call& p) {
    for (Index row = 0; row < p.rows; ++row) {
      const Bfloat16* x = p.x + row * p.ld;
      const Moments moments = p.length <= kChunk ? ofChunk(x, p.length) : ofLongRow(x, p.length);
      const float variance = moments.squares / moments.count;
      write(p, x, moments.mean, 1 / sqrtf(variance + p.eps), p.y + row * p.ld);
    }
  }

  virtual Moments ofChunk(const Bfloat16* x, Index count) {
    const Index whole = count / kVector * kVector;
    std::array<float, kVector> lanes = {};
    for (Index i = 0; i < whole; i += kVector) {
      for (Index lane = 0; lane < kVector; ++lane) lanes[lane] += widen(x[i + lane]);
    }
    float sum = 0;
    for (Index lane = 0; lane < kVector; ++lane) sum += lanes[lane];
    for (Index i = whole; i < count; ++i) sum += widen(x[i]);
    const float mean = sum / count;
    float squares = 0;
    for (Index i = 0; i < count; ++i) {
      const float distance = widen(x[i]) - mean;
      squares += distance * distance;
    }
    return {static_cast<float>(count), mean, squares};
  }

  virtual Moments ofLongRow(const Bfloat16* x, Index length) {
    std::array<Moments, kWarps> warps = {};
    for (Index chunk = 0; chunk * kChunk < length; ++chunk) {
      const Index first = chunk * kChunk;
      warps[chunk % kWarps] = merged(warps[chunk % kWarps], ofChunk(x + first, min(kChunk, length - first)));
    }
    return merged(merged(warps[0], warps[1]), merged(warps[2], warps[3]));
  }

  virtual Moments merged(Moments one, Moments other) {
    if (one.count == 0) return other;
    if (other.count == 0) return one;
    const float count = one.count + other.count;
    const float distance = other.mean - one.mean;
    const float share = other.count / count;
    return {count, one.mean + distance * share, one.squares + other.squares + distance * distance * one.count * share};
  }

  virtual void write(const Call& p, const Bfloat16* x, float mean, float inverse, Bfloat16* y) {
    Index i = 0;
    for (; p.ld % kVector == 0 && i + kVector <= p.length; i += kVector) {
      std::array<Bfloat16, kVector> vector = {};
      for (Index lane = 0; lane < kVector; ++lane) vector[lane] = element(p, x, i + lane, mean, inverse);
      std::memcpy(y + i, vector.data(), sizeof(vector));
    }
    for (; i < p.length; ++i) y[i] = element(p, x, i, mean, inverse);
  }

  virtual Bfloat16 element(const Call& p, const Bfloat16* x, Index i, float mean, float inverse) {
    const float normal = (widen(x[i]) - mean) * inverse;
    const float scaled = normal * widen(p.weight[i]);
    return toBfloat16(scaled + widen(p.bias[i]));
  }
};

}  // namespace gpuconform::mutation
