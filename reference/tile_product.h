#pragma once

#include "gpuconform/ops/layout.h"
#include "src/support/vector_unit.h"

namespace gpuconform {

/// The most that a tile of a factor may take. Eigen packs that much on its stack, which spares it the heap.
inline constexpr Index kMostTileBytes = Index{512} << 10;

/// A batch of products of a rows x depth matrix and a depth x columns one.
struct ProductSizes {
  Index batch;
  Index rows;
  Index columns;
  Index depth;
};

/// Matrices in memory. The steps count elements, and that of the rows or that of the columns is 1.
template <class T>
struct Matrices {
  T* data;
  Index entryStep;
  Index rowStep;
  Index columnStep;
};

/// result = left * right, or result += left * right. The result is column-major.
template <class T>
struct TileProduct {
  ProductSizes sizes;
  Matrices<const T> left;
  Matrices<const T> right;
  Matrices<T> result;
  bool adds;
};

/// By Eigen, on one core, with the instructions of `kUnit`.
template <VectorUnit kUnit, class T>
void multiplyWith(const TileProduct<T>& product);

}  // namespace gpuconform
