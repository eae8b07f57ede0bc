#include "src/tensor/rows.h"

namespace gpuconform {

Rows::Rows(Array array, int axis) : array_(std::move(array)), axis_(axis), starts_(array_.layout()) {
  if (axis != kNoAxis) {
    length_ = std::exchange(starts_.shape[axis], 1);
    step_ = starts_.strides[axis];
  }
  count_ = starts_.count();
}

Index Rows::startOf(Index row) const {
  Index position = starts_.offset;
  for (int axis = starts_.rank() - 1; axis > 0; --axis) {
    position += row % starts_.shape[axis] * starts_.strides[axis];
    row /= starts_.shape[axis];
  }
  return position + row * starts_.strides[0];
}

std::pair<Index, Index> Rows::placeOf(const Indices& coordinates) const {
  Index row = 0;
  for (int axis = 0; axis < starts_.rank(); ++axis) {
    if (axis != axis_) row = row * starts_.shape[axis] + coordinates[axis];
  }
  return {row, axis_ == kNoAxis ? 0 : coordinates[axis_]};
}

Row Rows::operator[](Index row) const {
  Row values(length_);
  const Index start = startOf(row);
  if (step_ == 1 && length_ > 0) array_.read(start, values);
  for (Index i = 0; step_ != 1 && i < length_; ++i) values[i] = array_[start + i * step_];
  return values;
}

}  // namespace gpuconform
