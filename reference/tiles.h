#pragma once

#include <functional>
#include <optional>

#include "gpuconform/ops/array.h"
#include "reference/plain_order.h"
#include "reference/tile_product.h"

namespace gpuconform {

/// Sets the factors of `product` to those of the tile that starts at `first`. Its sizes are set already. The factors
/// must last until the next call on the same thread.
template <class T>
using TileFactors = std::function<void(const ProductSizes& first, TileProduct<T>& product)>;

/// Fills `result` with a batch of column-major products, on all cores: by Eigen, unless there is an `order` for the
/// sums. The tiles, and so the bits of the result, do not depend on the number of threads.
template <class T>
void multiplyByTiles(const ProductSizes& sizes, const TileFactors<T>& factorsOf, const std::optional<PlainOrder>& order,
                     T* result);
template <class T>
void multiplyInOrder(const ProductSizes& sizes, const TileFactors<T>& factorsOf, const PlainOrder& order, T* result);

}  // namespace gpuconform
