#include "src/oracle/sum/sum_reference.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/ops/triangle.h"
#include "src/oracle/sum/sample_rule.h"
#include "src/oracle/sum/sum_rule.h"
#include "src/oracle/sum/transform_rule.h"
#include "src/support/parallel.h"
#include "src/tensor/walk.h"

namespace gpuconform {
namespace {

// Turns a product into the op's result.
Array withAlphaAndBeta(Array result, const SumOp& op, const Array& old, const Operand& output) {
  withType(result.precision(), [&]<class T>(T) {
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

Sum Sums::sumAt(const Indices& coordinates) const {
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

SumReference::SumReference(Case anyCase, std::vector<Array> operands)
    : Reference(std::move(anyCase), std::move(operands)) {
  setExpected(withAlphaAndBeta(productOf(this->anyCase(), factors()), op(), oldOutput(), output()));
}

void SumReference::prepare() const { prepareSumRule(*this); }

std::unique_ptr<PassRule> SumReference::ruleFor(const Standard& standard, const Array& actual) const {
  const bool isTransform = classOf(standard.traits.arithmetic).summation == Summation::kTransformed;
  return isTransform ? makeTransformRule(*this, standard, actual) : makeSumRule(*this, standard, actual);
}

Definition SumReference::definitionAt(const Indices& coordinates) const {
  Sum sum = sumAt(coordinates);
  return {exactValue(sum), sum.mayBeNan, std::move(sum)};
}

std::string SumReference::describeAt(Index position) const {
  const int digits = formatOf(precision()).bits / 3 + 2;  // a few more than the precision holds
  return fmt::format("exact {:.{}g}", exactValue(sumAt(position)), digits);
}

double SumReference::errorScaleAt(Index position, double /*actual*/) const {
  const double size = std::abs(expected()[position]);
  const bool isExact = termsOf(anyCase()) == Terms::kExact;
  const double norm = scales(isExact ? Norm::kAbsolute : Norm::kEuclidean)[position];
  if (norm > 0) return isExact ? std::max(size, norm) : errorScale(size, norm);
  const auto absolute = static_cast<double>(magnitudesOf(sumAt(position)).absolute);
  return absolute > 0 ? absolute : 1;
}

std::optional<std::string> SumReference::whyBeyondPrecision() const {
  if (!isBeyondPrecision(*this)) return std::nullopt;
  return fmt::format("the sums are so long or so small that a plain loop in {} loses them", nameOf(precision()));
}

std::optional<Array> SumReference::resultInOrder(const PlainOrder& order) const {
  return visitAs<SumOp, std::optional<Array>>(anyCase(), [&](const auto& actual) -> std::optional<Array> {
    if constexpr (requires { multiply(actual, Factors{}, order); }) {
      return withAlphaAndBeta(multiply(actual, factors(), order), actual, oldOutput(), output());
    }
    return std::nullopt;
  });
}

const Array& SumReference::scales(Norm norm) const {
  return scales_[norm].get([&] { return estimateScales(*this, norm); });
}

const Array& SumReference::termCounts() const {
  return termCounts_.get([&] { return countTerms(*this); });
}

std::optional<Index> SumReference::commonTermCount() const {
  if (!hasEveryTerm_.get([&] { return hasEveryTerm(*this); })) return std::nullopt;
  return sumLengthOf(anyCase()) + (op().beta != 0 ? 1 : 0);
}

const std::optional<LineScales>& SumReference::lineScales() const {
  return lineScales_.get([&] { return lineScalesOf(*this); });
}

const PlainSumSample& SumReference::plainSumSample() const {
  return plainSumSample_.get([&] { return samplePlainSums(*this); });
}

Yardstick SumReference::yardstickOfAllOrders(const SampledSum& element) const {
  return yardsticksOfAllOrders_[element.position].get(
      [&] { return yardstickOf(sumAt(element.position), precision(), element.exact, Lanes::kAll); });
}

Sum SumReference::sumAt(const Indices& coordinates) const {
  return sums_.get([&] { return Sums(anyCase(), operands()); }).sumAt(coordinates);
}

}  // namespace gpuconform
