#pragma once

#include "kernels/thrust/values.h"
#include "src/support/blocks.h"

namespace gpuconform::thrust_kernels {

/// A GPU hides the wait for memory behind other threads. A CPU core needs several sums under way that share their
/// factors. Each sum is still one forward loop.
inline constexpr Index kTileSize = kOnGpu ? 1 : 8;

/// The rows, or the columns, of a tile.
struct Range {
  Index first;
  Index count;

  [[nodiscard]] GPUCONFORM_HOST_DEVICE static Range ofTile(Index tile, Index size) {
    const Index rest = size - tile * kTileSize;
    return {tile * kTileSize, kOnGpu || rest > kTileSize ? kTileSize : rest};
  }
};

/// Neighbouring elements of a product, whose sums grow together.
template <class T>
class Tile {
 public:
  GPUCONFORM_HOST_DEVICE Tile(Range rows, Range columns) : rows_(rows), columns_(columns) {}

  /// Adds the term left[row * leftStride] * right[column * rightStride] to each element.
  GPUCONFORM_HOST_DEVICE void add(const T* left, Index leftStride, const T* right, Index rightStride) {
    if (rows_.count == 1) {
      for (Index j = 0; j < columns_.count; ++j)
        sums_[j][0] += left[rows_.first * leftStride] * right[(columns_.first + j) * rightStride];
      return;
    }
    T factors[kTileSize];
    for (Index i = 0; i < kTileSize; ++i) factors[i] = left[(rows_.first + (i < rows_.count ? i : 0)) * leftStride];
    for (Index j = 0; j < columns_.count; ++j) {
      const T factor = right[(columns_.first + j) * rightStride];
      for (Index i = 0; i < kTileSize; ++i) sums_[j][i] += factors[i] * factor;
    }
  }

  GPUCONFORM_HOST_DEVICE T& at(Index row, Index column) { return sums_[column - columns_.first][row - rows_.first]; }

  /// Calls `visit(row, column, sum)` for each element.
  template <class Visit>
  GPUCONFORM_HOST_DEVICE void forEach(Visit visit) const {
    for (Index j = 0; j < columns_.count; ++j) {
      for (Index i = 0; i < rows_.count; ++i) visit(rows_.first + i, columns_.first + j, sums_[j][i]);
    }
  }

 private:
  Range rows_;
  Range columns_;
  T sums_[kTileSize][kTileSize] = {};
};

/// The output of one or several products of the same size.
struct Products {
  Index count;
  Index rows;
  Index columns;
  Index termsEach;
};

template <class Kernel>
struct ForTile {
  Products products;
  Index rowTiles;
  Kernel kernel;

  GPUCONFORM_HOST_DEVICE void operator()(Index index) const {
    const Index product = takeDigit(index, products.count);
    const Index rowTile = takeDigit(index, rowTiles);
    kernel(product, Range::ofTile(rowTile, products.rows), Range::ofTile(index, products.columns));
  }
};

/// Calls `kernel(product, rows, columns)` for each tile of each product.
template <class Kernel>
void launchTiles(Products products, Kernel kernel) {
  const Index rowTiles = partsOf(products.rows, kTileSize);
  launch(products.count * products.rows * products.columns, products.termsEach,
         products.count * rowTiles * partsOf(products.columns, kTileSize), ForTile<Kernel>{products, rowTiles, kernel});
}

}  // namespace gpuconform::thrust_kernels
