#pragma once

#include <cfloat>

#include "plain.h"

namespace gpuconform::mutation {

struct AttentionCall {
  struct Steps {
    Index entry, head, row;
  };

  Index batch, heads, keyHeads, queries, keys, d, diagonal, window;
  Steps ofQ, ofK;  ///< and of o and of v
  bool isCausal;
  float scale;
  const Bfloat16 *q, *k, *v, *mask;
  Bfloat16* o;
  Scratch scratch;
};

/// In bfloat16, by tiles with a running maximum. It skips hidden tiles, masks only those on an edge, and splits the
/// keys of a single query.
struct FlashAttention : Kernel<AttentionCall> {
  using Call = AttentionCall;
  static constexpr Index kQueries = 8, kKeys = 32, kSplitFrom = 256;

  struct Head {
    const Bfloat16 *q, *k, *v, *mask;
  };

  /// Of one query: its largest score, the sum of its weights, and that of its weighted values.
  struct Running {
    float peak, sum;
    float* values;
  };

  void run(const Call& p) override { launch(p); }

  virtual void launch(const Call& p) {
    float* values = p.scratch(2 * p.d);
    for (Index number = 0; number < p.batch * p.heads; ++number) {
      const Index entry = number / p.heads;
      const Index head = number % p.heads;
      const Index ofQueries = entry * p.ofQ.entry + head * p.ofQ.head;
      const Index ofKeys = entry * p.ofK.entry + head / (p.heads / p.keyHeads) * p.ofK.head;
      const Bfloat16* mask = p.mask == nullptr ? nullptr : p.mask + number * p.queries * p.keys;
      for (Index i0 = 0; i0 < p.queries; i0 += kQueries)
        queryTile(p, {p.q + ofQueries, p.k + ofKeys, p.v + ofKeys, mask}, i0, values, p.o + ofQueries);
    }
  }

  virtual void queryTile(const Call& p, Head head, Index i0, float* values, Bfloat16* o) {
    const Index rows = min(kQueries, p.queries - i0);
    const Index first = p.window > 0 ? max(0, i0 + p.diagonal - p.window + 1) / kKeys * kKeys : 0;
    const Index last = p.isCausal ? min(p.keys, i0 + rows + p.diagonal) : p.keys;
    const Index middle = p.queries == 1 && last - first >= kSplitFrom ? first + (last - first) / 2 : last;
    for (Index i = i0; i < i0 + rows; ++i) {
      Running running = overKeys(p, head, i, first, middle, values);
      if (middle < last) merge(p, running, overKeys(p, head, i, middle, last, values + p.d));
      const float inverse = running.sum > 0 ? 1 / running.sum : 0;
      for (Index e = 0; e < p.d; ++e) o[i * p.ofQ.row + e] = toBfloat16(running.values[e] * inverse);
    }
  }

  virtual Running overKeys(const Call& p, Head head, Index i, Index first, Index last, float* values) {
    Running running = {-INFINITY, 0, values};
    for (Index e = 0; e < p.d; ++e) values[e] = 0;
    for (Index j0 = first; j0 < last; j0 += kKeys) {
      const Index count = min(kKeys, last - j0);
      std::array<float, kKeys> scores = {};
      for (Index j = 0; j < count; ++j) scores[j] = score(p, head, i, j0 + j);
      const bool isPastDiagonal = p.isCausal && j0 + count - 1 > i + p.diagonal;
      const bool isBeforeWindow = p.window > 0 && j0 <= i + p.diagonal - p.window;
      if (isPastDiagonal || isBeforeWindow) hide(p, i + p.diagonal - j0, count, scores.data());
      addTile(p, scores.data(), count, head.v + j0 * p.ofK.row, running);
    }
    return running;
  }

  virtual float score(const Call& p, Head head, Index i, Index j) {
    const Bfloat16* q = head.q + i * p.ofQ.row;
    const Bfloat16* k = head.k + j * p.ofK.row;
    float sum = 0;
    for (Index e = 0; e < p.d; ++e) sum += widen(q[e]) * widen(k[e]);
    sum *= p.scale;
    if (head.mask != nullptr) sum += widen(head.mask[i * p.keys + j]);
    return sum;
  }

  virtual void hide(const Call& p, Index diagonal, Index count, float* scores) {
    for (Index j = 0; j < count; ++j) {
      if (p.isCausal && j > diagonal) scores[j] = -INFINITY;
      if (p.window > 0 && diagonal - j >= p.window) scores[j] = -INFINITY;
    }
  }

  virtual void addTile(const Call& p, const float* scores, Index count, const Bfloat16* v, Running& running) {
    float peak = running.peak;
    for (Index j = 0; j < count; ++j) peak = fmaxf(peak, scores[j]);
    if (peak == -INFINITY) peak = -FLT_MAX;  // skipping a tile that seems hidden would lose its NaN
    if (peak > running.peak) rescale(p, running, peak);
    for (Index j = 0; j < count; ++j) {
      const float weight = expf(scores[j] - peak);
      const float rounded = widen(toBfloat16(weight));
      running.sum += weight;
      for (Index e = 0; e < p.d; ++e) running.values[e] += rounded * widen(v[j * p.ofK.row + e]);
    }
  }

  virtual void rescale(const Call& p, Running& running, float peak) {
    const float factor = expf(running.peak - peak);
    running.sum *= factor;
    for (Index e = 0; e < p.d; ++e) running.values[e] *= factor;
    running.peak = peak;
  }

  virtual void merge(const Call& p, Running& running, Running other) {
    if (other.sum == 0) return;
    const float peak = fmaxf(running.peak, other.peak);
    rescale(p, running, peak);
    rescale(p, other, peak);
    running.sum += other.sum;
    for (Index e = 0; e < p.d; ++e) running.values[e] += other.values[e];
  }
};

}  // namespace gpuconform::mutation
