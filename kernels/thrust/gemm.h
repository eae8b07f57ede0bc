#pragma once

#include "kernels/thrust/functions.h"
#include "kernels/thrust/tile.h"

namespace gpuconform::thrust_kernels {

/// The scales, the bias and the activation. A pointer is null if the case has no such operand.
template <class T>
struct Epilogue {
  const T* aScale;
  const T* bScale;
  const T* bias;
  Scale scale;
  BiasAxis biasAxis;
  Activation activation;
  Index blocksOfK;
  Index blocksOfN;

  [[nodiscard]] GPUCONFORM_HOST_DEVICE T scaleOf(Index row, Index column, Index block) const {
    if (scale == Scale::kNone) return 1;
    if (scale == Scale::kTensor) return *aScale * *bScale;
    if (scale == Scale::kVector) return aScale[row] * bScale[column];
    return aScale[row * blocksOfK + block] * bScale[block * blocksOfN + column / kScaleBlock];
  }

  [[nodiscard]] GPUCONFORM_HOST_DEVICE T finish(T value, Index row, Index column) const {
    const T x = biasAxis == BiasAxis::kNone ? value : value + bias[biasAxis == BiasAxis::kM ? row : column];
    if (activation == Activation::kNone) return x;
    if (activation == Activation::kRelu) return x < 0 ? 0 : x;
    return geluByTanh(x);
  }
};

template <class T>
void gemm(const Call<Gemm, T>& call) {
  const Gemm& op = call.op;
  const auto a = columnMajor(call.a, op.lda(), op.storesRowsOfA());
  const auto b = columnMajor(call.b, op.ldb(), op.storesRowsOfB());
  const Strides c = columnMajor(op.ldc(), op.isRowMajor());
  const Index k = op.k;
  const Index termsPerScale = op.scale == Scale::kBlock ? kScaleBlock : k;
  const Index strideA = op.strideA(), strideB = op.strideB(), strideC = op.strideC();
  const Scaling<T> scaling = scalingOf(call);
  const auto input = [&](const char* name) { return call.operand(name).template as<const T>(); };
  const Epilogue<T> epilogue{input("a_scale"), input("b_scale"), input("bias"),           op.scale,
                             op.biasAxis,      op.activation,    partsOf(k, kScaleBlock), partsOf(op.n, kScaleBlock)};
  launchTiles({op.batch, op.m, op.n, k}, [=] GPUCONFORM_HOST_DEVICE(Index batch, Range rows, Range columns) {
    Tile<T> tile(rows, columns);
    for (Index block = 0, l = 0; l < k; ++block) {
      Tile<T> part(rows, columns);
      for (; l < k && l < (block + 1) * termsPerScale; ++l) {
        part.add(&a(0, l) + batch * strideA, a.rowStride, &b(l, 0) + batch * strideB, b.columnStride);
      }
      part.forEach([&](Index i, Index j, T sum) { tile.at(i, j) += epilogue.scaleOf(i, j, block) * sum; });
    }
    tile.forEach([&](Index i, Index j, T sum) {
      const Index position = batch * strideC + c.positionOf(i, j);
      scaling.output.set(position, epilogue.finish(scaling.scaled(sum, position), i, j));
    });
  });
}

}  // namespace gpuconform::thrust_kernels
