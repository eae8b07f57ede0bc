#include "gpuconform/ops/layout.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "gpuconform/ops/input_error.h"

namespace gpuconform {
namespace {

// Leaves room to count bytes, and to add a few operands up.
constexpr Index kLargestSize = Index{1} << 56;
constexpr const char* kOverflow = "the sizes overflow (more than 2^56 elements); use smaller ones";

std::vector<int> allAxes(std::size_t rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace

Index checkedProduct(Index left, Index right) {
  if (right != 0 && left > kLargestSize / right) throw InputError(kOverflow);
  return left * right;
}

Index checkedSum(Index left, Index right) {
  if (left > kLargestSize - right) throw InputError(kOverflow);
  return left + right;
}

Layout Layout::rowMajor(const Indices& shape) { return packed(shape, allAxes(shape.size())); }

Layout Layout::packed(const Indices& shape, const std::vector<int>& order) {
  Layout layout{shape, Indices(shape.size())};
  Index stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    layout.strides[*axis] = stride;
    stride = checkedProduct(stride, std::max<Index>(shape[*axis], 1));
  }
  return layout;
}

Index Layout::count() const { return std::accumulate(shape.begin(), shape.end(), Index{1}, checkedProduct); }

Index Layout::span() const {
  if (count() == 0) return offset;
  Index last = offset;
  for (int axis = 0; axis < rank(); ++axis) last = checkedSum(last, checkedProduct(shape[axis] - 1, strides[axis]));
  return last + 1;
}

std::vector<int> Layout::order() const {
  std::vector<int> axes = allAxes(shape.size());
  // An axis of one element can share its stride with the next slower axis.
  std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return std::pair(strides[axis], shape[axis]); });
  return axes;
}

Layout Layout::transposed() const {
  Layout swapped = *this;
  std::swap(swapped.shape[rank() - 2], swapped.shape[rank() - 1]);
  std::swap(swapped.strides[rank() - 2], swapped.strides[rank() - 1]);
  return swapped;
}

Index Layout::positionOf(const Indices& coordinates) const {
  return std::inner_product(coordinates.begin(), coordinates.end(), strides.begin(), offset);
}

Indices Layout::coordinatesOf(Index position) const {
  Indices coordinates(shape.size());
  for (int axis = 0; axis < rank(); ++axis) coordinates[axis] = position / strides[axis] % shape[axis];
  return coordinates;
}

}  // namespace gpuconform
