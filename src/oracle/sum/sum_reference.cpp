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
Array withAlphaAndAddends(Array result, const SumReference& reference) {
  const Operand& output = reference.output();
  withType(result.precision(), [&]<class T>(T) {
    const auto alpha = static_cast<T>(reference.op().alpha);
    T* values = result.storage<T>();
    if (alpha != 1) {
      forEachElement<1>({result.layout()},
                        [&](const auto& at) { values[at[0]] = alpha == 0 ? 0 : alpha * values[at[0]]; });
    }
    for (const Addend& addend : reference.addends()) {
      const auto factor = static_cast<T>(addend.factor);
      if (factor == 0) continue;
      forEachElement<2>({result.layout(), addend.values.layout()},
                        [&](const auto& at) { values[at[0]] += factor * addend.values.storage<T>()[at[1]]; });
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

Factors wideFactorsOf(const Case& anyCase, const std::vector<Array>& operands) {
  const auto [left, right] = factorIndicesOf(operandsOf(anyCase));
  const Array wideLeft = widened(operands[left]);
  const Array wideRight = left == right ? wideLeft : widened(operands[right]);
  const auto scales = FactorScales::of(anyCase, operands);
  return scales ? Factors{scales->appliedToLeft(wideLeft), scales->appliedToRight(wideRight)}
                : Factors{wideLeft, wideRight};
}

Array wideViewOf(const Array& broadcast) {
  return widened(broadcast.viewedAs(Layout::rowMajor({broadcast.size()}))).viewedAs(broadcast.layout());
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
      alpha_(roundTo(wideTypeOf(precisionOf(anyCase)), partOf<SumOp>(anyCase)->alpha)),
      beta_(roundTo(wideTypeOf(precisionOf(anyCase)), partOf<SumOp>(anyCase)->beta)),
      scales_(FactorScales::of(anyCase, operands)),
      bias_(biasOf(anyCase, operands)) {
  if (isWide(precisionOf(anyCase))) return;
  const auto [left, right] = factorsOf(anyCase, operands);
  smallestNormals_ = {formatOf(left.precision()).smallestNormal, formatOf(right.precision()).smallestNormal};
}

void Sums::scaleAndSurvey(const Indices& coordinates, Sum& sum) const {
  for (Index depth = 0; depth < std::ssize(sum.terms); ++depth) {
    Term& term = sum.terms[depth];
    const Term scale =
        scales_ ? Term{scales_->ofLeft(coordinates.rbegin()[1], depth), scales_->ofRight(depth, coordinates.back())}
                : Term{1, 1};
    const double size = std::abs(term.left * term.right);
    const double asIfNormal =
        std::max(std::abs(term.left), smallestNormals_.left) * std::max(std::abs(term.right), smallestNormals_.right);
    if (size > 0 && asIfNormal > size) {
      const long double both = std::abs(static_cast<long double>(scale.left) * scale.right);
      sum.subnormals = {sum.subnormals.count + 1, sum.subnormals.size + both * size,
                        std::max(sum.subnormals.largestAsIfNormal, both * asIfNormal)};
    }
    term = {term.left * scale.left, term.right * scale.right};
  }
}

Sum Sums::sumAt(const Indices& coordinates) const {
  Sum sum{{}, alpha_, beta_, beta_ == 0 ? 0 : old_[old_.layout().positionOf(coordinates)]};
  if (bias_) sum.bias = (*bias_)[bias_->layout().positionOf(coordinates)];
  terms_(coordinates, sum);
  if (scales_ || smallestNormals_.left > 0) scaleAndSurvey(coordinates, sum);
  if (alpha_ == 0) {
    for (Term& term : sum.terms) {
      sum.meetImplicitZero(term.left * term.right);
      if (!std::isfinite(term.left * term.right)) term = {0, 0};
    }
  }
  return sum;
}

SumReference::SumReference(Case anyCase, std::vector<Array> operands)
    : Reference(std::move(anyCase), std::move(operands)), factors_(wideFactorsOf(this->anyCase(), this->operands())) {
  if (output().isRead()) addends_.push_back({widened(oldOutput()), op().beta});
  if (const auto bias = biasOf(this->anyCase(), this->operands())) addends_.push_back({wideViewOf(*bias), 1});
  setExpected(withAlphaAndAddends(productOf(this->anyCase(), factors_), *this));
}

void SumReference::prepare() const { prepareSumRule(*this); }

std::unique_ptr<PassRule> SumReference::ruleFor(const Standard& standard, const Array& actual) const {
  const bool isTransform = classOn(op().precision, standard.traits.arithmetic).summation == Summation::kTransformed;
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
      return withAlphaAndAddends(multiply(actual, factors_, order), *this);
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
  return sumLengthOf(anyCase()) + std::ssize(addends_);
}

const std::optional<LineScales>& SumReference::lineScales() const {
  return lineScales_.get([&] { return lineScalesOf(*this); });
}

double SumReference::errorHiddenByRounding() const {
  return formatOf(output().precision).isNarrowFloat() ? ulpOf(output().precision, resultSize().largest) / 8 : 0;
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
