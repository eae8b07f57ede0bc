#pragma once

#include <utility>
#include <vector>

#include "gpuconform/ops/array.h"

namespace gpuconform {

using Row = std::vector<double>;

/// A dense array as rows along one of its axes. They are numbered by the other axes, the last running fastest.
class Rows {
 public:
  /// Makes each element a row of its own.
  static constexpr int kNoAxis = -1;

  Rows(Array array, int axis);

  [[nodiscard]] const Array& array() const { return array_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index length() const { return length_; }

  /// In the storage: where a row starts, and how far apart its elements lie.
  [[nodiscard]] Index startOf(Index row) const;
  [[nodiscard]] Index step() const { return step_; }

  /// The row and the column of an element.
  [[nodiscard]] std::pair<Index, Index> placeOf(const Indices& coordinates) const;

  Row operator[](Index row) const { return read(row, 1); }

  /// The values of `count` rows, one after the other.
  [[nodiscard]] Row read(Index first, Index count) const;
  void write(Index first, const Row& values) const;

 private:
  template <class Visit>
  void forEachStretch(Index first, Index count, Visit visit) const;

  Array array_;
  int axis_;
  Layout starts_;
  Index count_;
  Index length_ = 1;
  Index step_ = 1;
  bool isPacked_ = true;  // each row follows the last without a gap
};

}  // namespace gpuconform
