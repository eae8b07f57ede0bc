#include "src/oracle/reference.h"

#include <algorithm>
#include <stdexcept>

#include "src/ops/triangle.h"
#include "src/oracle/sum/estimate.h"
#include "src/support/parallel.h"
#include "src/tensor/walk.h"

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

// Turns a product into the op's result.
Array withAlphaAndBeta(Array result, const SumOp& op, const Array& old, const Operand& output) {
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
    forEachBlock(result.size(), [&](Index begin, Index end) {
      forEachFillPart(*output.fill, result.layout(), begin, end, [&](Index first, Index last, bool isInside) {
        if (!isInside) result.poison(first, last);
      });
    });
  }
  return result;
}

}  // namespace

Array productOf(const Case& anyCase, const Factors& factors) {
  return visitAs<SumOp, Array>(anyCase, [&](const auto& op) { return multiply(op, factors); });
}

std::optional<Array> unevenTermCountsOf(const Case& anyCase) {
  return visitAs<SumOp, std::optional<Array>>(anyCase, [](const auto& op) { return unevenTermCounts(op); });
}

Sums::Sums(const Case& anyCase, const std::vector<Array>& operands)
    : terms_(visitAs<SumOp, TermSource>(anyCase,
                                        [&](const auto& op) { return termSource(op, factorsOf(anyCase, operands)); })),
      old_(operands[outputIndexOf(operandsOf(anyCase))]),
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
    : case_(std::move(anyCase)),
      operands_(std::move(operands)),
      output_(outputOf(operandsOf(case_))),
      oldOutput_(operands_[outputIndexOf(operandsOf(case_))]) {
  if (const auto* sumOp = partOf<SumOp>(case_)) {
    expected_ = withAlphaAndBeta(productOf(case_, factors()), *sumOp, oldOutput_, output_);
  } else {
    expected_ = visitAs<DivisionOp, Array>(
        case_, [&](const auto& op) { return gpuconform::divide(op, operands_[0], operands_[1]); });
  }
}

const ResultSize& Reference::resultSize() const {
  return resultSize_.get([&] { return sizeOfResult(expected_); });
}

std::optional<Array> Reference::resultInOrder(const PlainOrder& order) const {
  return visitAs<SumOp, std::optional<Array>>(case_, [&](const auto& op) -> std::optional<Array> {
    if constexpr (requires { multiply(op, Factors{}, order); }) {
      return withAlphaAndBeta(multiply(op, factors(), order), op, oldOutput_, output_);
    }
    return std::nullopt;
  });
}

const Array& Reference::scales(Norm norm) const {
  return scales_[static_cast<int>(norm)].get([&] { return estimateSums(*this, norm == Norm::kAbsolute ? 1 : 2); });
}

const Array& Reference::termCounts() const {
  return termCounts_.get([&] { return estimateSums(*this, 0); });
}

std::optional<Index> Reference::commonTermCount() const {
  if (!hasEveryTerm_.get([&] { return hasEveryTerm(*this); })) return std::nullopt;
  return sumLengthOf(case_) + (partOf<SumOp>(case_)->beta != 0 ? 1 : 0);
}

const std::optional<LineScales>& Reference::lineScales() const {
  return lineScales_.get([&] { return lineScalesOf(*this); });
}

const PlainSumSample& Reference::plainSumSample() const {
  return plainSumSample_.get([&] { return samplePlainSums(*this); });
}

Yardstick Reference::yardstickOfAllOrders(const SampledSum& element) const {
  return yardsticksOfAllOrders_[element.position].get(
      [&] { return yardstickOf(sumAt(element.position), precision(), element.exact, Lanes::kAll); });
}

Sum Reference::sumAt(const Indices& coordinates) const {
  return sums_.get([&] { return Sums(case_, operands_); }).at(coordinates);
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
