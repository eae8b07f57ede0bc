#pragma once

#include <cmath>

#include "kernels/thrust/values.h"

// Reductions, scans, softmax and the norms, with one plain loop for each line.

namespace gpuconform::thrust_kernels {

/// One line of an operand.
template <class T>
struct Line {
  Values<T> values;
  Index start;
  Index step;

  GPUCONFORM_HOST_DEVICE T operator[](Index i) const { return values[start + i * step]; }
  GPUCONFORM_HOST_DEVICE void set(Index i, T value) const { values.set(start + i * step, value); }
};

/// Calls `kernel(line, x, y)` with each line of x, and the same line of an output of its shape.
template <class T, class Op, class Kernel>
void forEachLine(const UntypedCall<Op>& call, Index axis, Kernel kernel) {
  const Values<T> x = valuesOf<T>(call.operand("x"));
  const Values<T> y = valuesOf<T>(call.output());
  const Index lineStep = axis == 1 ? call.op.ld() : 1, step = axis == 1 ? 1 : call.op.ld();
  launch(axis == 1 ? call.op.m : call.op.n, call.op.sumLength(), [=] GPUCONFORM_HOST_DEVICE(Index line) {
    kernel(line, Line<T>{x, line * lineStep, step}, Line<T>{y, line * lineStep, step});
  });
}

template <class T>
struct ReduceLine {
  Reduction fn;
  Index length;

  GPUCONFORM_HOST_DEVICE void operator()(Index line, Line<T> x, Line<T> y) const {
    if (fn == Reduction::kSum || fn == Reduction::kMean) {
      T sum = 0;
      for (Index i = 0; i < length; ++i) sum += x[i];
      return y.values.set(line, fn == Reduction::kSum ? sum : sum / static_cast<T>(length));
    }
    Index at = 0;
    T best = x[0];
    for (Index i = 1; i < length && !std::isnan(best); ++i) {
      const T value = x[i];
      if (fn == Reduction::kMin ? value >= best : value <= best) continue;
      at = i;
      best = value;
    }
    if (fn == Reduction::kArgmax) static_cast<std::int32_t*>(y.values.data)[line] = static_cast<std::int32_t>(at);
    if (fn != Reduction::kArgmax) y.values.set(line, best);
  }
};

template <class T>
struct ScanLine {
  Index length;

  GPUCONFORM_HOST_DEVICE void operator()(Index /*line*/, Line<T> x, Line<T> y) const {
    T sum = 0;
    for (Index i = 0; i < length; ++i) y.set(i, sum += x[i]);
  }
};

template <class T>
struct SoftmaxLine {
  bool log;
  Index length;

  GPUCONFORM_HOST_DEVICE void operator()(Index /*line*/, Line<T> x, Line<T> y) const {
    T largest = -INFINITY;
    for (Index i = 0; i < length; ++i) largest = std::fmax(largest, x[i]);
    T sum = 0;
    for (Index i = 0; i < length; ++i) sum += std::exp(x[i] - largest);
    const T logOfSum = std::log(sum);
    for (Index i = 0; i < length; ++i) y.set(i, log ? x[i] - largest - logOfSum : std::exp(x[i] - largest) / sum);
  }
};

template <class T>
struct NormaliseLine {
  Values<T> weight;
  Values<T> bias;
  bool centres;
  T eps;
  Index length;

  GPUCONFORM_HOST_DEVICE void operator()(Index /*line*/, Line<T> x, Line<T> y) const {
    T sum = 0;
    for (Index i = 0; centres && i < length; ++i) sum += x[i];
    const T mean = sum / static_cast<T>(length);
    T squares = 0;
    for (Index i = 0; i < length; ++i) squares += (x[i] - mean) * (x[i] - mean);
    const T deviation = std::sqrt(squares / static_cast<T>(length) + eps);
    for (Index i = 0; i < length; ++i) y.set(i, (x[i] - mean) / deviation * weight[i] + (centres ? bias[i] : 0));
  }
};

template <class T>
void compute(const UntypedCall<Reduce>& call) {
  forEachLine<T>(call, call.op.axis, ReduceLine<T>{call.op.fn, call.op.sumLength()});
}

template <class T>
void compute(const UntypedCall<Scan>& call) {
  forEachLine<T>(call, call.op.axis, ScanLine<T>{call.op.sumLength()});
}

template <class T>
void compute(const UntypedCall<Softmax>& call) {
  forEachLine<T>(call, call.op.axis, SoftmaxLine<T>{call.op.log, call.op.sumLength()});
}

template <class T, std::derived_from<NormOp> Op>
void compute(const UntypedCall<Op>& call) {
  forEachLine<T>(call, 1,
                 NormaliseLine<T>{valuesOf<T>(call.operand("weight")), valuesOf<T>(call.operand("bias")),
                                  std::is_same_v<Op, LayerNorm>, static_cast<T>(call.op.eps), call.op.n});
}

}  // namespace gpuconform::thrust_kernels
