#include "src/oracle/elementwise/division_rule.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "src/ops/arithmetic_class.h"
#include "src/support/parallel.h"

namespace gpuconform {
namespace {

// A zero of the other sign is one step away.
double ulpsApart(Precision precision, double actual, double expected) {
  if (sameValue(actual, expected)) return actual == 0 && std::signbit(actual) != std::signbit(expected) ? 1 : 0;
  return std::abs(actual - expected) / ulpOf(precision, std::isfinite(expected) ? expected : 1);
}

// What code that flushes subnormals may give: it may flush its inputs, its result, and the remainder or the quotient
// on the way. Python's rule then sees nothing to adjust, and gives C's result.
std::vector<double> flushedResultsOf(const DivisionReference& reference, Divider divider, Term operands) {
  const Precision type = reference.op().precision;
  const double smallestNormal = formatOf(type).smallestNormal;
  const auto isTiny = [&](long double value) { return value != 0 && std::abs(value) < smallestNormal; };
  const auto flushed = [&](double value) { return flushedToZero(type, value); };
  const auto [x, y] = operands;
  std::vector<double> results;
  for (const Term taken : {operands, Term{flushed(x), y}, Term{x, flushed(y)}, Term{flushed(x), flushed(y)}}) {
    const double result = reference.divide(divider, taken);
    results.insert(results.end(), {result, flushed(result)});
  }
  const bool hasTinyStep = isTiny(std::fmod(x, y)) || isTiny(static_cast<long double>(x) / y);
  if (hasTinyStep) results.push_back(flushed(reference.divide({divider.precision, Rule::kTrunc}, operands)));
  // Where something is flushed, the sign of a zero depends on the step that does it.
  if ((hasTinyStep || isTiny(x) || isTiny(y)) && std::ranges::count(results, 0.0) > 0) {
    results.insert(results.end(), {0.0, -0.0});
  }
  return results;
}

class DivisionRule final : public PassRule {
 public:
  DivisionRule(const DivisionReference& reference, const Standard& standard, const Array& actual)
      : reference_(reference),
        actual_(actual),
        limit_(standard.thresholds.at("ulp")),
        mayFlush_(standard.traits.flushesToZero) {
    const DivisionOp& op = reference.op();
    const ArithmeticClass& itsClass = classOn(op.precision, standard.traits.arithmetic);
    std::vector<Precision> steps = {wideTypeOf(op.precision)};
    if (itsClass.partials == Partials::kOutputType) steps.push_back(op.outputType());
    if (itsClass.accumulator == Accumulator::kInputType) steps.push_back(op.precision);
    for (const Precision each : steps) dividers_.insert(dividers_.end(), {{each, op.rule}, {each, op.rule, true}});
  }

  Suspects screen(Judgement& judgement) override {
    PositionSet suspects(actual_.size());
    const auto largestPassing =
        mapBlocks(actual_.size(), [&](Index begin, Index end) { return screenBlock(begin, end, suspects); });
    Measure{{}, largestPassing.empty() ? 0 : std::ranges::max(largestPassing), limit_.value}.recordIn(judgement);
    return {std::move(suspects)};
  }

  [[nodiscard]] Examination examine(Index position) const override {
    const Term operands = reference_.operandsAt(position);
    const auto matches = [&](double result) { return distance(position, result) <= limit_.value; };
    const Measure measure{"error in ulps", distance(position, reference_.expected()[position]), limit_.value, &limit_};
    const auto gives = [&](const Divider& divider) { return matches(reference_.divide(divider, operands)); };
    const auto givesFlushing = [&](const Divider& divider) {
      return std::ranges::any_of(flushedResultsOf(reference_, divider, operands), matches);
    };
    if (gives(dividers_.front())) return {Status::kReferenceFault, measure};
    if (std::ranges::any_of(dividers_, gives)) return {Status::kPass, measure};
    const bool isFlushed = mayFlush_ && std::ranges::any_of(dividers_, givesFlushing);
    return {isFlushed ? Status::kPass : Status::kFail, measure, 1, isFlushed};
  }

  void conclude(double /*examinedAllowance*/, Judgement& judgement) const override {
    judgement.blindSpot = 0;
    if (limit_.value == 0 || reference_.resultSize().rms == 0) return;
    judgement.blindSpot =
        blindSpotOf(reference_, limit_.value * ulpOf(reference_.precision(), reference_.resultSize().largest));
  }

 private:
  // Poison is a NaN, but it is no answer.
  [[nodiscard]] double distance(Index position, double target) const {
    return actual_.isPoisoned(position) ? NAN : ulpsApart(reference_.precision(), actual_[position], target);
  }

  // Returns the largest distance that passes.
  double screenBlock(Index begin, Index end, PositionSet& suspects) const {
    const Array& expected = reference_.expected();
    const Index width = formatOf(reference_.precision()).bytes;
    // Eigen's result holds no poison, so the same bits are the right answer.
    if (std::memcmp(&actual_.bytes()[begin * width], &expected.bytes()[begin * width], (end - begin) * width) == 0)
      return 0;
    double largest = 0;
    for (Index i = begin; i < end; ++i) {
      const double right = expected[i];
      if (actual_[i] == right && right != 0) continue;
      const double apart = distance(i, right);
      if (apart <= limit_.value) {
        largest = std::max(largest, apart);
      } else {
        suspects.insert(i);
      }
    }
    return largest;
  }

  const DivisionReference& reference_;
  const Array& actual_;
  const Threshold& limit_;
  bool mayFlush_;
  std::vector<Divider> dividers_;  // the right ones, Eigen's first
};

}  // namespace

std::unique_ptr<PassRule> makeDivisionRule(const DivisionReference& reference, const Standard& standard,
                                           const Array& actual) {
  return std::make_unique<DivisionRule>(reference, standard, actual);
}

}  // namespace gpuconform
