#pragma once

#include <algorithm>
#include <vector>

#include "gpuconform/ops/array.h"

namespace gpuconform {

/// The coordinates of one position after another in an array without gaps, far cheaper than Array::coordinatesOf.
class Cursor {
 public:
  Cursor(const Array& array, Index position)
      : pattern_(array.pattern().get()),
        shape_(array.shape()),
        axes_(array.layout().order()),
        position_(position),
        coordinates_(array.coordinatesOf(position)) {
    std::erase_if(axes_, [&](int axis) { return shape_[axis] == 1; });
    std::reverse(axes_.begin(), axes_.end());
  }

  [[nodiscard]] Index position() const { return position_; }
  [[nodiscard]] const Indices& coordinates() const { return coordinates_; }

  void advance() {
    ++position_;
    if (pattern_ == nullptr) {
      for (const int axis : axes_) {
        if (++coordinates_[axis] < shape_[axis]) return;
        coordinates_[axis] = 0;
      }
    } else if (position_ < pattern_->entries()) {
      while (pattern_->indptr[coordinates_[0] + 1] <= position_) ++coordinates_[0];
      coordinates_[1] = pattern_->indices[position_];
    }
  }

 private:
  const CsrPattern* pattern_;
  Indices shape_;
  std::vector<int> axes_;  // of a dense array, the fastest first
  Index position_;
  Indices coordinates_;
};

}  // namespace gpuconform
