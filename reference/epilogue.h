#pragma once

#include <optional>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"

// What models add to a product, beside alpha and beta: scales, a bias and an activation.

namespace gpuconform {

/// The operands a_scale and b_scale.
class FactorScales {
 public:
  /// Nothing if the case has none.
  static std::optional<FactorScales> of(const Case& anyCase, const std::vector<Array>& operands);

  /// Of the elements of op(A) and op(B) that meet in the term `depth` of a sum.
  [[nodiscard]] double ofLeft(Index row, Index depth) const { return left_.at(row, depth); }
  [[nodiscard]] double ofRight(Index depth, Index column) const { return right_.at(depth, column); }

  /// Copies of the factors, with each element multiplied by its scale and rounded.
  [[nodiscard]] Array appliedToLeft(const Array& a) const { return left_.appliedTo(a); }
  [[nodiscard]] Array appliedToRight(const Array& b) const { return right_.appliedTo(b); }

 private:
  // A matrix with a scale for each block of a factor.
  struct Blocks {
    Array scales;
    Index rowsEach;
    Index columnsEach;

    [[nodiscard]] double at(Index row, Index column) const;
    [[nodiscard]] Array appliedTo(const Array& factor) const;
  };

  Blocks left_;
  Blocks right_;
};

bool hasScales(const Case& anyCase);

/// The bias in the shape of the output, if the case has one.
std::optional<Array> biasOf(const Case& anyCase, const std::vector<Array>& operands);
bool hasBias(const Case& anyCase);

Activation activationOf(const Case& anyCase);

/// NaN stays NaN.
double activated(Activation activation, double value);

/// The least and the largest value that an activation takes on an interval.
struct Interval {
  double low;
  double high;

  [[nodiscard]] bool meets(const Interval& other) const { return low <= other.high && other.low <= high; }
};
Interval imageOf(Activation activation, Interval interval);

}  // namespace gpuconform
