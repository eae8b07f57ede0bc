#include "src/oracle/rows/row_reference.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/inputs/memory_need.h"
#include "src/oracle/rows/row_rule.h"
#include "src/support/parallel.h"

namespace gpuconform::rows {
namespace {

static_assert(sizeof(Estimate) <= kBytesOfEstimate);

std::shared_ptr<const Formula> formulaOfCase(const Case& anyCase, const std::vector<Array>& operands) {
  return visitAs<RowOp, std::shared_ptr<const Formula>>(anyCase,
                                                        [&](const auto& op) { return formulaOf(op, operands); });
}

}  // namespace

RowReference::RowReference(Case anyCase, std::vector<Array> operands)
    : Reference(std::move(anyCase), std::move(operands)),
      strict_(this->anyCase(), {}),
      formula_(formulaOfCase(this->anyCase(), this->operands())) {
  setExpected(Array(output().precision, output().layout.withoutGaps()));
  rows_.emplace(expected(), formula_->axis());
  std::vector<std::shared_ptr<const Estimates>> kept(keepsEstimates(this->anyCase()) ? blocks() : 0);
  overviews_.resize(blocks());
  forEachTask(blocks(), [&](Index block) {
    const auto estimates = estimatesOfBlock(block, strict_);
    Row values(estimates->size());
    std::ranges::transform(*estimates, values.begin(),
                           [](const Estimate& each) { return static_cast<double>(each.value); });
    rows_->write(firstRowOf(block), values);
    overviews_[block] = overviewOf(*estimates, valuesOfBlock(block, expected()), false);
    if (!kept.empty()) kept[block] = estimates;
  });
  kept_ = std::move(kept);
}

std::shared_ptr<const Estimates> RowReference::estimatesOfBlock(Index block, const Leniency& leniency) const {
  if (!kept_.empty() && leniency == strict_) return kept_[block];
  return std::make_shared<Estimates>(formula_->estimate(firstRowOf(block), rowsIn(block), leniency, Effort::kNone));
}

Index RowReference::rowsIn(Index block) const {
  return std::min(formula_->rowsAtOnce(), rows_->count() - firstRowOf(block));
}

Row RowReference::valuesOfBlock(Index block, const Array& array) const {
  return Rows(array.viewedAs(expected().layout()), formula_->axis()).read(firstRowOf(block), rowsIn(block));
}

Index RowReference::positionInBlock(Index block, Index number) const {
  return rows_->startOf(firstRowOf(block) + number / rows_->length()) + number % rows_->length() * rows_->step();
}

const Formula& RowReference::flushedFormula() const {
  return *flushedFormula_.get([&] {
    std::vector<Array> flushed = operands();
    for (Array& input : std::span(flushed).first(outputIndexOf(operandsOf(anyCase())))) {
      input = input.clone();
      for (Index i = 0; i < input.size(); ++i) input.set(i, flushedToZero(input.precision(), input[i]));
    }
    return formulaOfCase(anyCase(), flushed);
  });
}

std::unique_ptr<PassRule> RowReference::ruleFor(const Standard& standard, const Array& actual) const {
  return makeRowRule(*this, standard, actual);
}

Definition RowReference::definitionAt(const Indices& coordinates) const {
  const auto [row, column] = rows_->placeOf(coordinates);
  return {formula_->define(row)[column], false, row};
}

std::string RowReference::describeAt(Index position) const {
  const auto [row, column] = placeOf(position);
  const int digits = strict_.wide->bits / 3 + 2;  // a few more than the precision holds
  return fmt::format("exact {:.{}g}{}", formula_->define(row)[column], digits, formula_->describe(row));
}

double RowReference::errorScaleAt(Index position, double /*actual*/) const {
  const auto [row, column] = placeOf(position);
  const Index atOnce = formula_->rowsAtOnce();
  const Estimate estimate = kept_.empty() ? formula_->estimate(row, 1, strict_, Effort::kNone)[column]
                                          : (*kept_[row / atOnce])[row % atOnce * rows_->length() + column];
  return estimate.unit > 0 ? estimate.unit : ulpOf(precision(), expected()[position]);
}

}  // namespace gpuconform::rows
