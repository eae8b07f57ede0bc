#include "gpuconform/reference/reference.h"

#include <algorithm>
#include <stdexcept>

#include "gpuconform/ops/parallel.h"
#include "gpuconform/ops/poison.h"

namespace gpuconform {
namespace {

// `function` of the case as its own op, which the caller knows to derive from `Base`.
template <class Base, class Result, class Function>
Result visitAs(const Case& anyCase, Function function) {
  return std::visit(
      [&]<class Actual>(const Actual& op) -> Result {
        if constexpr (std::is_base_of_v<Base, Actual>) return function(op);
        throw std::logic_error("asked about another kind of op");
      },
      anyCase);
}

Factors factorsOf(const std::vector<Array>& operands) { return {operands[0], operands[operands.size() - 2]}; }

Array productOf(const Case& anyCase, const Factors& factors) {
  return visitAs<SumOp, Array>(anyCase, [&](const auto& op) { return multiply(op, factors); });
}

// Calls `function(position)` for the elements of a square output that `selects(row, column)`.
template <class Selects, class Function>
void forEachWhere(const Array& square, Selects selects, Function function) {
  forEachBlock(square.size(), [&](Index begin, Index end) {
    const Index size = square.layout().shape[0];
    for (Index position = begin; position < end; ++position) {
      if (selects(position % size, position / size)) function(position);
    }
  });
}

Array expectedOfSum(const Case& anyCase, const std::vector<Array>& operands, const Operand& output) {
  const SumOp& op = *partOf<SumOp>(anyCase);
  Array result = productOf(anyCase, factorsOf(operands));
  const Array& old = operands.back();
  withType(op.precision, [&]<class T>(T) {
    const auto alpha = static_cast<T>(op.alpha);
    const auto beta = static_cast<T>(op.beta);
    T* values = result.storage<T>();
    if (alpha != 1) {
      forEachElement<1>({result.layout()},
                        [&](const auto& at) { values[at[0]] = alpha == 0 ? 0 : alpha * values[at[0]]; });
    }
    if (beta != 0) {
      forEachElement<2>({result.layout(), old.layout()},
                        [&](const auto& at) { values[at[0]] += beta * old.storage<T>()[at[1]]; });
    }
  });
  if (output.fill && output.fill != Fill::kFull) {
    forEachWhere(
        result, [&](Index row, Index column) { return !isFilled(*output.fill, row, column); },
        [&](Index position) {
          withType(op.precision, [&]<class T>(T) { writePoison(result.storage<T>() + position); });
        });
  }
  return result;
}

// |value|^power of a factor, in float. Dividing by `unit`, the largest magnitude, rules out overflow.
struct Rescaled {
  Array powers;
  double unit;
};

double finiteMagnitude(double value) { return std::isfinite(value) ? std::abs(value) : 0; }

Rescaled rescaled(const Array& factor, int power) {
  const auto largestIn = [&](Index begin, Index end) {
    double largest = 0;
    for (Index i = begin; i < end; ++i) largest = std::max(largest, finiteMagnitude(factor[i]));
    return largest;
  };
  Rescaled result{factor.blank(Precision::kFloat), formatOf(Precision::kDouble).smallestNormal};
  if (power > 0) {
    for (const double largest : mapBlocks(factor.size(), largestIn)) result.unit = std::max(result.unit, largest);
  }
  forEachBlock(factor.size(), [&, inverse = 1 / result.unit](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const double magnitude = finiteMagnitude(factor[i]);
      const double scaled = power == 0 ? static_cast<double>(magnitude != 0) : magnitude * inverse;
      result.powers.storage<float>()[i] = static_cast<float>(power == 2 ? scaled * scaled : scaled);
    }
  });
  return result;
}

// The norm of two parts; hypot is too slow for every element.
double combined(double first, double second, int power) {
  if (power < 2 || first == 0 || second == 0) return first + second;
  const double larger = std::max(first, second);
  const double ratio = std::min(first, second) / larger;
  return larger * std::sqrt(1 + ratio * ratio);
}

}  // namespace

Sums::Sums(const Case& anyCase, const std::vector<Array>& operands)
    : terms_(visitAs<SumOp, TermSource>(anyCase, [&](const auto& op) { return termSource(op, factorsOf(operands)); })),
      old_(operands.back()),
      alpha_(roundTo(precisionOf(anyCase), partOf<SumOp>(anyCase)->alpha)),
      beta_(roundTo(precisionOf(anyCase), partOf<SumOp>(anyCase)->beta)) {}

Sum Sums::at(const Indices& coordinates) const {
  Sum sum{{}, alpha_, beta_, beta_ == 0 ? 0 : old_[old_.layout().positionOf(coordinates)]};
  terms_(coordinates, sum);
  if (alpha_ == 0) {
    for (Term& term : sum.terms) {
      sum.meetImplicitZero(term.left * term.right);
      if (!std::isfinite(term.left * term.right)) term = {0, 0};
    }
  }
  return sum;
}

Reference::Reference(Case anyCase, std::vector<Array> operands)
    : case_(std::move(anyCase)), operands_(std::move(operands)), output_(operandsOf(case_).back()) {
  expected_ = partOf<SumOp>(case_) != nullptr ? expectedOfSum(case_, operands_, output_)
                                              : visitAs<DivisionOp, Array>(case_, [&](const auto& op) {
                                                  return gpuconform::divide(op, operands_[0], operands_[1]);
                                                });
}

// (sum |t|^power)^(1 / power) of every element; for power 0, the number of non-zero terms.
Array Reference::estimate(int power, Precision precision) const {
  const SumOp& op = *partOf<SumOp>(case_);
  const Factors factors = factorsOf(operands_);
  const Rescaled left = rescaled(factors.left, power);
  const Rescaled right = rescaled(factors.right, power);
  const Array product = productOf(case_, {left.powers, right.powers});
  const auto weightOf = [&](double value) {
    return power == 0 ? static_cast<double>(value != 0) : finiteMagnitude(value);
  };
  const double unit = power == 0 ? weightOf(op.alpha) : weightOf(op.alpha * left.unit * right.unit);
  Array result = expected_.blank(precision);
  const Array& old = op.beta == 0 ? product : operands_.back();
  forEachElement<2>({product.layout(), old.layout()}, [&](const auto& at) {
    const double sum = product.storage<float>()[at[0]];
    const double ofProducts = unit * (power == 2 ? std::sqrt(sum) : sum);
    result.set(at[0], combined(ofProducts, op.beta == 0 ? 0 : weightOf(op.beta * old[at[1]]), power));
  });
  if (output_.fill) {
    forEachWhere(
        result, [&](Index row, Index column) { return row == column || !isFilled(*output_.fill, row, column); },
        [&](Index position) { result.set(position, 0); });
  } else if (isSelfProduct(case_)) {
    for (const Index position : diagonalOf(result)) result.set(position, 0);
  }
  return result;
}

const Array& Reference::scales(Norm norm) const {
  std::optional<Array>& cached = scales_[static_cast<int>(norm)];
  if (!cached) cached = estimate(norm == Norm::kAbsolute ? 1 : 2, Precision::kDouble);
  return *cached;
}

const Array& Reference::termCounts() const {
  if (!termCounts_) termCounts_ = estimate(0, Precision::kFloat);
  return *termCounts_;
}

const PlainSumSample& Reference::plainSumSample() const {
  if (!plainSumSample_) plainSumSample_ = samplePlainSums(*this);
  return *plainSumSample_;
}

Sum Reference::sumAt(const Indices& coordinates) const {
  if (!sums_) sums_.emplace(case_, operands_);
  return sums_->at(coordinates);
}

Term Reference::operandsAt(Index position) const {
  const DivisionOp& op = *partOf<DivisionOp>(case_);
  return {operands_[0][op.offset + position * op.xStep()], operands_[1][op.offset + position * op.yStep()]};
}

double Reference::divide(const Divider& divider, Term operands) const {
  return visitAs<DivisionOp, double>(
      case_, [&](const auto& op) { return gpuconform::divide(op, divider, operands.left, operands.right); });
}

}  // namespace gpuconform
