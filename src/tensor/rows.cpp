#include "src/tensor/rows.h"

namespace gpuconform {

Rows::Rows(Array array, int axis) : array_(std::move(array)), axis_(axis), starts_(array_.layout()) {
  if (axis != kNoAxis) {
    length_ = std::exchange(starts_.shape[axis], 1);
    step_ = starts_.strides[axis];
  }
  count_ = starts_.count();
  isPacked_ = step_ == 1;
  Index packedStride = length_;
  for (int each = starts_.rank() - 1; each >= 0; packedStride *= starts_.shape[each--])
    isPacked_ = isPacked_ && (starts_.shape[each] == 1 || starts_.strides[each] == packedStride);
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

// Calls `visit(position, first value, count)` on neighbours in the storage, which are converted many at a time.
template <class Visit>
void Rows::forEachStretch(Index first, Index count, Visit visit) const {
  if (count * length_ == 0) return;
  if (isPacked_) return visit(startOf(first), 0, count * length_);
  const Index together = step_ == 1 ? length_ : 1;
  for (Index row = 0; row < count; ++row) {
    const Index start = startOf(first + row);
    for (Index i = 0; i < length_; i += together) visit(start + i * step_, row * length_ + i, together);
  }
}

Row Rows::read(Index first, Index count) const {
  Row values(count * length_);
  forEachStretch(first, count, [&](Index position, Index at, Index length) {
    if (length > 1) return array_.read(position, std::span(values).subspan(at, length));
    values[at] = array_[position];
  });
  return values;
}

void Rows::write(Index first, const Row& values) const {
  forEachStretch(first, values.empty() ? 0 : std::ssize(values) / length_, [&](Index position, Index at, Index length) {
    if (length > 1) return array_.write(position, std::span(values).subspan(at, length));
    array_.set(position, values[at]);
  });
}

}  // namespace gpuconform
