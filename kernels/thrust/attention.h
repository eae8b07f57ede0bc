#pragma once

#include <cmath>

#include "kernels/thrust/values.h"

namespace gpuconform::thrust_kernels {

/// Two passes over the keys for each query: one for the largest score, and one for the sums.
template <class T>
struct AttendToKeys {
  struct Steps {
    Index batch, head, position;

    [[nodiscard]] GPUCONFORM_HOST_DEVICE Index startOf(Index inBatch, Index inHead, Index at) const {
      return inBatch * batch + inHead * head + at * position;
    }
  };

  Values<T> q, k, v, mask, o;
  T* sums;  // d for each query
  Steps ofQueries, ofKeys;
  Index heads, headsPerKeyHead, qLen, kvLen, d, diagonal, window;
  bool isCausal, hasMask;
  T scale;

  GPUCONFORM_HOST_DEVICE void operator()(Index row) const {
    Index batch = row;
    const Index query = takeDigit(batch, qLen);
    const Index head = takeDigit(batch, heads);
    const Index start = ofQueries.startOf(batch, head, query);
    const Index keys = ofKeys.startOf(batch, head / headsPerKeyHead, 0);
    const Index pastDiagonal = query + diagonal + 1;
    const Index first = window > 0 && pastDiagonal > window ? pastDiagonal - window : 0;
    const Index end = isCausal && pastDiagonal < kvLen ? pastDiagonal : kvLen;
    const auto scoreOf = [&](Index key) {
      T product = 0;
      for (Index i = 0; i < d; ++i) product += q[start + i] * k[keys + key * ofKeys.position + i];
      return scale * product + (hasMask ? mask[row * kvLen + key] : 0);
    };
    T largest = -INFINITY;
    for (Index key = first; key < end; ++key) largest = std::fmax(largest, scoreOf(key));
    T* own = sums + row * d;
    for (Index i = 0; i < d; ++i) own[i] = 0;
    T total = 0;
    for (Index key = first; key < end; ++key) {
      const T weight = std::exp(scoreOf(key) - largest);
      total += weight;
      for (Index i = 0; i < d; ++i) own[i] += weight * v[keys + key * ofKeys.position + i];
    }
    for (Index i = 0; i < d; ++i) o.set(start + i, own[i] / total);
  }
};

template <class T>
void compute(const UntypedCall<Attention>& call) {
  const Attention& op = call.op;
  const auto values = [&](const char* name) { return valuesOf<T>(call.operand(name)); };
  const auto stepsOf = [&](int operand) -> typename AttendToKeys<T>::Steps {
    const Indices strides = op.operands()[operand].layout.strides;
    return {strides[0], strides[1], strides[2]};
  };
  const Index rows = op.batch * op.heads * op.qLen;
  launch(rows, op.kvLen * op.d,
         AttendToKeys<T>{values("q"), values("k"), values("v"), values("attn_mask"), values("o"),
                         call.workspace<T>(rows * op.d), stepsOf(0), stepsOf(1), op.heads, op.heads / op.keyHeads(),
                         op.qLen, op.kvLen, op.d, op.diagonal(), op.window, op.mask != Mask::kNone, op.additiveMask,
                         static_cast<T>(op.scoreScale())});
}

}  // namespace gpuconform::thrust_kernels
