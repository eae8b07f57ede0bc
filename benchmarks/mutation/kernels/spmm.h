#pragma once

#include "plain.h"

namespace gpuconform::mutation {

struct SpmmCall {
  Index m, n, rowsOfA;
  Strides ofB, ofC;
  bool transposes;
  float alpha, beta;
  const std::int32_t *indptr, *indices;
  const float *values, *b;
  float* c;
  Scratch scratch;
};

/// CSR times dense: strips of columns, long rows in chunks, a path for one column, and a scatter for the transpose.
struct SparseTimesDense : Kernel<SpmmCall> {
  using Call = SpmmCall;
  static constexpr Index kStrip = 16, kChunk = 64, kLanes = 4;

  void run(const Call& p) override { launch(p); }

  virtual void launch(const Call& p) {
    float* scattered = p.transposes ? p.scratch(p.m * kStrip) : nullptr;
    for (Index j0 = 0; j0 < p.n; j0 += kStrip) {
      const Index width = min(kStrip, p.n - j0);
      if (p.transposes) {
        scatter(p, j0, width, scattered);
      } else if (p.n == 1) {
        for (Index i = 0; i < p.m; ++i) store(p, i, 0, rowTimesVector(p, p.indptr[i], p.indptr[i + 1]));
      } else {
        for (Index i = 0; i < p.m; ++i) rowTimesStrip(p, i, j0, width);
      }
    }
  }

  virtual float rowTimesVector(const Call& p, Index first, Index last) {
    std::array<float, kLanes> lanes = {};
    for (Index entry = first; entry < last; ++entry) {
      const float product = p.values[entry] * p.b[p.indices[entry] * p.ofB.row];
      lanes[(entry - first) % kLanes] += product;
    }
    for (Index distance = kLanes / 2; distance > 0; distance /= 2) {
      for (Index lane = 0; lane < distance; ++lane) lanes[lane] += lanes[lane + distance];
    }
    return lanes[0];
  }

  virtual void rowTimesStrip(const Call& p, Index i, Index j0, Index width) {
    std::array<float, kStrip> sums = {};
    const Index last = p.indptr[i + 1];
    for (Index first = p.indptr[i]; first < last; first += kChunk) {
      std::array<float, kStrip> part = {};
      addChunk(p, first, min(last, first + kChunk), p.b + j0 * p.ofB.column, width, part.data());
      for (Index j = 0; j < width; ++j) sums[j] += part[j];
    }
    for (Index j = 0; j < width; ++j) store(p, i, j0 + j, sums[j]);
  }

  virtual void addChunk(const Call& p, Index first, Index last, const float* b, Index width, float* sums) {
    Index entry = first;
    if (width == kStrip && p.ofB.column == 1) {
      for (; entry + 2 <= last; entry += 2) {
        const float* one = b + p.indices[entry] * p.ofB.row;
        const float* other = b + p.indices[entry + 1] * p.ofB.row;
        for (Index j = 0; j < kStrip; ++j) sums[j] += p.values[entry] * one[j] + p.values[entry + 1] * other[j];
      }
    }
    for (; entry < last; ++entry) {
      const float value = p.values[entry];
      const Index row = p.indices[entry];
      for (Index j = 0; j < width; ++j) sums[j] += value * b[row * p.ofB.row + j * p.ofB.column];
    }
  }

  virtual void scatter(const Call& p, Index j0, Index width, float* sums) {
    for (Index i = 0; i < p.m * width; ++i) sums[i] = 0;
    for (Index row = 0; row < p.rowsOfA; ++row) {
      const float* b = p.b + row * p.ofB.row + j0 * p.ofB.column;
      for (Index entry = p.indptr[row]; entry < p.indptr[row + 1]; ++entry) {
        float* target = sums + p.indices[entry] * width;
        for (Index j = 0; j < width; ++j) target[j] += p.values[entry] * b[j * p.ofB.column];
      }
    }
    for (Index i = 0; i < p.m * width; ++i) store(p, i / width, j0 + i % width, sums[i]);
  }

  virtual void store(const Call& p, Index i, Index j, float sum) {
    float* c = p.c + i * p.ofC.row + j * p.ofC.column;
    float value = p.alpha == 0 ? 0 : p.alpha * sum;
    if (p.beta != 0) value += p.beta * c[0];
    c[0] = value;
  }
};

}  // namespace gpuconform::mutation
