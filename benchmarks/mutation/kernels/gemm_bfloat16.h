#pragma once

#include "plain.h"

namespace gpuconform::mutation {

struct GemmBfloat16Call {
  Index m, n, k, batch, strideA, strideB, strideC;
  Strides ofA, ofB, ofC, ofBias;
  float alpha, beta;
  bool relu, gelu;
  const Bfloat16 *a, *b, *bias;
  Bfloat16* c;
  Scratch scratch;
};

/// As for tensor cores: staged tiles in two buffers, blocks in a swizzled order, a split for few long sums, and a
/// fused epilogue.
struct GemmBfloat16 : Kernel<GemmBfloat16Call> {
  using Call = GemmBfloat16Call;
  static constexpr Index kTile = 16, kDepth = 32, kGroup = 4, kStage = 2 * kTile * kDepth, kArea = kTile * kTile;

  struct Place {
    Index entry, row, column;
  };

  void run(const Call& p) override { launch(p); }

  virtual void launch(const Call& p) {
    const Index down = (p.m + kTile - 1) / kTile;
    const Index across = (p.n + kTile - 1) / kTile;
    const Index steps = p.alpha == 0 ? 0 : (p.k + kDepth - 1) / kDepth;
    const Index splits = down * across <= 4 && steps >= 16 ? 4 : 1;
    float* parts = p.scratch(splits * kArea);
    float* stages = p.scratch(2 * kStage);
    for (Index block = 0; block < p.batch * down * across; ++block) {
      const Place at = placeOf(block, down, across);
      for (Index split = 0; split < splits; ++split)
        mainLoop(p, at, steps * split / splits, steps * (split + 1) / splits, stages, parts + split * kArea);
      epilogue(p, at, parts, splits);
    }
  }

  virtual Place placeOf(Index block, Index down, Index across) {
    const Index inEntry = block % (down * across);
    const Index firstRow = inEntry / (kGroup * across) * kGroup;
    const Index height = min(kGroup, down - firstRow);
    const Index inGroup = inEntry % (kGroup * across);
    return {block / (down * across), (firstRow + inGroup % height) * kTile, inGroup / height * kTile};
  }

  virtual void mainLoop(const Call& p, Place at, Index first, Index last, float* stages, float* sums) {
    for (Index i = 0; i < kArea; ++i) sums[i] = 0;
    if (first == last) return;
    stage(p, at, first * kDepth, stages + first % 2 * kStage);
    for (Index step = first; step < last; ++step) {
      if (step + 1 < last) stage(p, at, (step + 1) * kDepth, stages + (step + 1) % 2 * kStage);
      multiplyTiles(stages + step % 2 * kStage, min(kTile, p.m - at.row), sums);
    }
  }

  virtual void stage(const Call& p, Place at, Index l0, float* to) {
    const Bfloat16* a = p.a + at.entry * p.strideA + at.row * p.ofA.row + l0 * p.ofA.column;
    const Bfloat16* b = p.b + at.entry * p.strideB + at.column * p.ofB.column + l0 * p.ofB.row;
    loadTile(a, p.ofA.row, p.ofA.column, p.m - at.row, p.k - l0, to);
    loadTile(b, p.ofB.column, p.ofB.row, p.n - at.column, p.k - l0, to + kTile * kDepth);
  }

  virtual void loadTile(const Bfloat16* from, Index lineStep, Index termStep, Index lines, Index terms, float* to) {
    if (termStep == 1 && lines >= kTile && terms >= kDepth) {
      for (Index i = 0; i < kTile * kDepth; ++i)
        to[i % kDepth * kTile + i / kDepth] = widen(from[i / kDepth * lineStep + i % kDepth]);
      return;
    }
    for (Index l = 0; l < kDepth; ++l) {
      for (Index line = 0; line < kTile; ++line) {
        const bool isInside = line < lines && l < terms;
        to[l * kTile + line] = isInside ? widen(from[line * lineStep + l * termStep]) : 0;
      }
    }
  }

  virtual void multiplyTiles(const float* tiles, Index rows, float* sums) {
    const float* b = tiles + kTile * kDepth;
    for (Index i = 0; i < rows; ++i) {
      std::array<float, kTile> own = {};
      for (Index l = 0; l < kDepth; ++l) {
        const float factor = tiles[l * kTile + i];
        for (Index j = 0; j < kTile; ++j) own[j] += factor * b[l * kTile + j];
      }
      for (Index j = 0; j < kTile; ++j) sums[i * kTile + j] += own[j];
    }
  }

  virtual void epilogue(const Call& p, Place at, const float* parts, Index splits) {
    for (Index i = 0; i < kTile && at.row + i < p.m; ++i) {
      for (Index j = 0; j < kTile && at.column + j < p.n; ++j) {
        float sum = parts[i * kTile + j];
        for (Index split = 1; split < splits; ++split) sum += parts[split * kArea + i * kTile + j];
        Bfloat16* c = p.c + at.entry * p.strideC + (at.row + i) * p.ofC.row + (at.column + j) * p.ofC.column;
        float value = p.alpha * sum;
        if (p.beta != 0) value += p.beta * widen(c[0]);
        if (p.bias != nullptr) value += widen(p.bias[(at.row + i) * p.ofBias.row + (at.column + j) * p.ofBias.column]);
        c[0] = narrowed(activated(p, value));
      }
    }
  }

  virtual float activated(const Call& p, float x) {
    if (p.relu) return x < 0 ? 0 : x;
    if (!p.gelu) return x;
    const float inner = 0.7978845608F * (x + 0.044715F * x * x * x);
    return x / (1 + expf(-2 * inner));
  }

  virtual Bfloat16 narrowed(float value) {
    if (std::isnan(value)) return 32704;
    const std::uint32_t bits = bitsOf(value);
    const std::uint32_t isOdd = bits / 65536 % 2;
    return (bits + 32767 + isOdd) / 65536;
  }
};

}  // namespace gpuconform::mutation
