#include "src/oracle/elementwise/division_reference.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/oracle/elementwise/division_rule.h"

namespace gpuconform {

DivisionReference::DivisionReference(Case anyCase, std::vector<Array> operands)
    : Reference(std::move(anyCase), std::move(operands)) {
  const Array x = widened(this->operands()[0]);
  const Array y = widened(this->operands()[1]);
  const auto divideAll = [&](const auto& actual) { return gpuconform::divide(actual, x, y); };
  setExpected(converted(visitAs<DivisionOp, Array>(this->anyCase(), divideAll), output().precision));
}

std::unique_ptr<PassRule> DivisionReference::ruleFor(const Standard& standard, const Array& actual) const {
  return makeDivisionRule(*this, standard, actual);
}

Definition DivisionReference::definitionAt(const Indices& coordinates) const {
  return {expected()[coordinates[0]], false, operandsAt(coordinates[0])};
}

std::string DivisionReference::describeAt(Index position) const {
  const auto [x, y] = operandsAt(position);
  return fmt::format("for x = {}, y = {}", shortestText(op().precision, x), shortestText(op().precision, y));
}

double DivisionReference::errorScaleAt(Index position, double actual) const {
  return ulpOf(precision(), std::max(std::abs(expected()[position]), std::abs(actual)));
}

Term DivisionReference::operandsAt(Index position) const {
  const DivisionOp& division = op();
  return {operands()[0][division.offset + position * division.xStep()],
          operands()[1][division.offset + position * division.yStep()]};
}

double DivisionReference::divide(const Divider& divider, Term pair) const {
  const auto divideOne = [&](const auto& actual) { return gpuconform::divide(actual, divider, pair.left, pair.right); };
  return roundTo(precision(), visitAs<DivisionOp, double>(anyCase(), divideOne));
}

}  // namespace gpuconform
