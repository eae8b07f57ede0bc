// A matrix product whose every sum is added up in one given order, which Eigen cannot be asked for.

#include <algorithm>

#include "reference/tiles.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

constexpr Index kRows = 64;
constexpr Index kColumns = 64;
constexpr Index kStepsAtOnce = 128;

// The accumulators of one tile: for each column and lane, one for each of kRows rows.
template <class T>
class Accumulators {
 public:
  Accumulators(const PlainOrder& order, Index columns) : order_(order), values_(columns * order.lanes * kRows) {}

  // Adds the next terms of every sum. A backward order gets the stretches from the last to the first.
  void add(const TileProduct<T>& stretch) {
    const auto [batch, rows, columns, depth] = stretch.sizes;
    const auto termAt = [&, last = depth - 1](Index step) { return order_.isBackward ? last - step : step; };
    for (Index step = 0; step < depth; ++step) {
      const T* source = stretch.left.data + termAt(step) * stretch.left.columnStep;
      for (Index row = 0; row < rows; ++row) left_[step * kRows + row] = source[row * stretch.left.rowStep];
    }
    for (Index step = 0; step < depth; ++step) lanes_[step] = (termsAdded_ + step) / order_.chunk % order_.lanes;
    for (Index column = 0; column < columns; ++column) {
      const T* right = stretch.right.data + column * stretch.right.columnStep;
      for (Index step = 0; step < depth; ++step) right_[step] = right[termAt(step) * stretch.right.rowStep];
      vectorized([&, steps = depth] { addToColumn(&values_[column * order_.lanes * kRows], steps); });
    }
    termsAdded_ += depth;
  }

  [[nodiscard]] T totalAt(Index row, Index column) const {
    T total = 0;
    for (Index lane = 0; lane < order_.lanes; ++lane) total += values_[(column * order_.lanes + lane) * kRows + row];
    return total;
  }

 private:
  void addToColumn(T* lanes, Index depth) const {
    for (Index step = 0; step < depth; ++step) {
      T* sums = lanes + lanes_[step] * kRows;
      const T* left = &left_[step * kRows];
      const T right = right_[step];
#pragma omp simd
      for (Index row = 0; row < kRows; ++row) sums[row] += left[row] * right;
    }
  }

  PlainOrder order_;
  std::vector<T> values_;
  std::vector<T> left_ = std::vector<T>(kStepsAtOnce * kRows);
  std::vector<T> right_ = std::vector<T>(kStepsAtOnce);
  Indices lanes_ = Indices(kStepsAtOnce);  // that each term of the stretch goes to
  Index termsAdded_ = 0;
};

}  // namespace

template <class T>
void multiplyInOrder(const ProductSizes& sizes, const TileFactors<T>& factorsOf, const PlainOrder& order, T* result) {
  const Index rowParts = partsOf(sizes.rows, kRows);
  const Index columnParts = partsOf(sizes.columns, kColumns);
  forEachTask(sizes.batch * columnParts * rowParts, [&](Index task) {
    ProductSizes first{task / rowParts / columnParts, task % rowParts * kRows, task / rowParts % columnParts * kColumns,
                       0};
    TileProduct<T> stretch{};
    stretch.sizes = {1, std::min(kRows, sizes.rows - first.rows), std::min(kColumns, sizes.columns - first.columns), 0};
    Accumulators<T> sums(order, stretch.sizes.columns);
    for (Index done = 0; done < sizes.depth; done += kStepsAtOnce) {
      stretch.sizes.depth = std::min(kStepsAtOnce, sizes.depth - done);
      first.depth = order.isBackward ? sizes.depth - done - stretch.sizes.depth : done;
      factorsOf(first, stretch);
      sums.add(stretch);
    }
    for (Index column = 0; column < stretch.sizes.columns; ++column) {
      T* target = result + (first.batch * sizes.columns + first.columns + column) * sizes.rows + first.rows;
      for (Index row = 0; row < stretch.sizes.rows; ++row) target[row] = sums.totalAt(row, column);
    }
  });
}

template void multiplyInOrder(const ProductSizes&, const TileFactors<float>&, const PlainOrder&, float*);
template void multiplyInOrder(const ProductSizes&, const TileFactors<double>&, const PlainOrder&, double*);

}  // namespace gpuconform
