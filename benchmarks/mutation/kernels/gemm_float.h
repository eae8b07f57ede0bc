#pragma once

#include "plain.h"

namespace gpuconform::mutation {

struct GemmFloatCall {
  Index m, n, k, batch, lda, ldb, ldc, strideA, strideB, strideC;
  bool transA, transB;
  float alpha, beta;
  const float *a, *b;
  float* c;
  Scratch scratch;
};

/// Column-major, with packed panels, a register tile, a split for long sums, and a path for one column.
struct GemmFloat : Kernel<GemmFloatCall> {
  using Call = GemmFloatCall;
  static constexpr Index kMr = 8, kNr = 4, kMc = 64, kNc = 48, kKc = 128, kLongSum = 2048;

  void run(const Call& p) override { runBatch(p); }

  virtual void runBatch(const Call& p) {
    if (p.m == 0 || p.n == 0) return;
    float* sums = p.scratch(kMc * kNc);
    float* part = p.scratch(kMc * kNc);
    float* panels = p.scratch(kKc * (kMc + kNc));
    for (Index entry = 0; entry < p.batch; ++entry) {
      const float* a = p.a + entry * p.strideA;
      const float* b = p.b + entry * p.strideB;
      float* c = p.c + entry * p.strideC;
      if (p.alpha == 0 || p.k == 0) {
        scaleOnly(p, c);
      } else if (p.n == 1 && p.transA) {
        dotProducts(p, a, b, c);
      } else {
        blocks(p, a, b, c, sums, part, panels);
      }
    }
  }

  virtual void scaleOnly(const Call& p, float* c) {
    if (p.beta == 1) return;
    for (Index j = 0; j < p.n; ++j) {
      for (Index i = 0; i < p.m; ++i) c[i + j * p.ldc] = p.beta == 0 ? 0 : p.beta * c[i + j * p.ldc];
    }
  }

  virtual void dotProducts(const Call& p, const float* a, const float* b, float* c) {
    const Index step = p.transB ? p.ldb : 1;
    const Index whole = p.k - p.k % 4;
    for (Index i = 0; i < p.m; ++i) {
      const float* row = a + i * p.lda;
      std::array<float, 4> lanes = {};
      for (Index l = 0; l < whole; l += 4) {
        for (Index lane = 0; lane < 4; ++lane) lanes[lane] += row[l + lane] * b[(l + lane) * step];
      }
      float sum = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
      for (Index l = whole; l < p.k; ++l) sum += row[l] * b[l * step];
      store(p, sum, c + i);
    }
  }

  virtual void blocks(const Call& p, const float* a, const float* b, float* c, float* sums, float* part,
                      float* panels) {
    const Index splits = p.k >= kLongSum ? min(p.k / 1024, 8) : 1;
    const Index share = (p.k + splits - 1) / splits;
    for (Index j0 = 0; j0 < p.n; j0 += kNc) {
      for (Index i0 = 0; i0 < p.m; i0 += kMc) {
        const Index rows = min(kMc, p.m - i0);
        const Index columns = min(kNc, p.n - j0);
        blockProduct(p, a, b, {i0, j0, rows, columns}, 0, share, sums, panels);
        for (Index split = 1; split < splits; ++split) {
          blockProduct(p, a, b, {i0, j0, rows, columns}, split * share, min(p.k, (split + 1) * share), part, panels);
          for (Index i = 0; i < kMc * columns; ++i) sums[i] += part[i];
        }
        storeBlock(p, sums, rows, columns, c + i0 + j0 * p.ldc);
      }
    }
  }

  struct Block {
    Index row, column, rows, columns;
  };

  virtual void blockProduct(const Call& p, const float* a, const float* b, Block at, Index first, Index last,
                            float* sums, float* panels) {
    float* panelsOfB = panels + kKc * kMc;
    for (Index i = 0; i < kMc * ((at.columns + kNr - 1) / kNr * kNr); ++i) sums[i] = 0;
    for (Index l0 = first; l0 < last; l0 += kKc) {
      const Index depth = min(kKc, last - l0);
      packA(p, a, at, l0, depth, panels);
      packB(p, b, at, l0, depth, panelsOfB);
      for (Index j = 0; j < at.columns; j += kNr) {
        for (Index i = 0; i < at.rows; i += kMr)
          tile(panels + i * depth, panelsOfB + j * depth, depth, sums + i + j * kMc);
      }
    }
  }

  virtual void packA(const Call& p, const float* a, Block at, Index l0, Index depth, float* to) {
    for (Index i = 0; i < at.rows; i += kMr) {
      const Index row = at.row + i;
      for (Index l = l0; l < l0 + depth; ++l) {
        if (!p.transA && i + kMr <= at.rows) {
          std::memcpy(to, a + row + l * p.lda, kMr * sizeof(float));
        } else {
          for (Index r = 0; r < kMr; ++r) {
            const Index place = p.transA ? l + (row + r) * p.lda : row + r + l * p.lda;
            to[r] = i + r < at.rows ? a[place] : 0;
          }
        }
        to += kMr;
      }
    }
  }

  virtual void packB(const Call& p, const float* b, Block at, Index l0, Index depth, float* to) {
    for (Index j = 0; j < at.columns; j += kNr) {
      for (Index l = 0; l < depth; ++l) {
        for (Index s = 0; s < kNr; ++s) {
          const Index column = at.column + j + s;
          const Index place = p.transB ? column + (l0 + l) * p.ldb : l0 + l + column * p.ldb;
          to[j * depth + l * kNr + s] = j + s < at.columns ? b[place] : 0;
        }
      }
    }
  }

  virtual void tile(const float* a, const float* b, Index depth, float* sums) {
    std::array<float, kMr * kNr> own = {};
    for (Index l = 0; l < depth; ++l) {
      for (Index s = 0; s < kNr; ++s) {
        const float factor = b[l * kNr + s];
        for (Index r = 0; r < kMr; ++r) own[r + s * kMr] += a[l * kMr + r] * factor;
      }
    }
    for (Index i = 0; i < kMr * kNr; ++i) sums[i % kMr + i / kMr * kMc] += own[i];
  }

  virtual void storeBlock(const Call& p, const float* sums, Index rows, Index columns, float* c) {
    for (Index j = 0; j < columns; ++j) {
      if (p.alpha == 1 && p.beta == 0) {
        std::memcpy(c + j * p.ldc, sums + j * kMc, rows * sizeof(float));
      } else {
        for (Index i = 0; i < rows; ++i) store(p, sums[i + j * kMc], c + i + j * p.ldc);
      }
    }
  }

  virtual void store(const Call& p, float sum, float* c) {
    float value = p.alpha * sum;
    if (p.beta != 0) value += p.beta * c[0];
    c[0] = value;
  }
};

}  // namespace gpuconform::mutation
