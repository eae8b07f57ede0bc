#include <algorithm>
#include <cmath>
#include <cstring>

#include "src/oracle/examination.h"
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
std::vector<double> flushedResultsOf(const Reference& reference, Divider divider, Term operands) {
  const double smallestNormal = formatOf(divider.precision).smallestNormal;
  const auto isTiny = [&](long double value) { return value != 0 && std::abs(value) < smallestNormal; };
  const auto flushed = [&](double value) { return isTiny(value) ? std::copysign(0.0, value) : value; };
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

}  // namespace

void applyDivisionRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  const Precision precision = reference.precision();
  const Rule rule = partOf<DivisionOp>(reference.anyCase())->rule;
  const Threshold& limit = standard.thresholds.at("ulp");
  const Array& actual = judgement.values;
  const Array& expected = reference.expected();
  // Poison is a NaN, but it is no answer.
  const auto distance = [&](Index position, double target) {
    return actual.isPoisoned(position) ? NAN : ulpsApart(precision, actual[position], target);
  };

  PositionSet suspects(actual.size());
  const auto largestPassing = mapBlocks(actual.size(), [&](Index begin, Index end) {
    const Index width = formatOf(precision).bytes;
    double largest = 0;
    // Eigen's result holds no poison, so the same bits are the right answer.
    if (std::memcmp(&actual.bytes()[begin * width], &expected.bytes()[begin * width], (end - begin) * width) == 0) {
      return largest;
    }
    for (Index i = begin; i < end; ++i) {
      if (actual[i] == expected[i] && expected[i] != 0) continue;
      const double apart = distance(i, expected[i]);
      if (apart <= limit.value) {
        largest = std::max(largest, apart);
      } else {
        suspects.insert(i);
      }
    }
    return largest;
  });
  Measure{{}, largestPassing.empty() ? 0 : std::ranges::max(largestPassing), limit.value}.recordIn(judgement);

  const auto examine = [&](Index position) -> Examination {
    const Term operands = reference.operandsAt(position);
    const Measure measure{"error in ulps", distance(position, expected[position]), limit.value, &limit};
    if (distance(position, reference.divide({precision, rule}, operands)) <= limit.value) {
      return {Status::kReferenceFault, measure};
    }
    const bool matchesFused = distance(position, reference.divide({precision, rule, true}, operands)) <= limit.value;
    if (matchesFused) return {Status::kPass, measure};
    const auto matchesFlushed = [&](bool fused) {
      return std::ranges::any_of(flushedResultsOf(reference, {precision, rule, fused}, operands),
                                 [&](double result) { return distance(position, result) <= limit.value; });
    };
    const bool isFlushed = standard.traits.flushesToZero && (matchesFlushed(false) || matchesFlushed(true));
    return {isFlushed ? Status::kPass : Status::kFail, measure, 1, isFlushed};
  };
  examineSuspects(std::move(suspects), std::nullopt, 1, examine, judgement);
  if (judgement.status != Status::kPass) return;
  judgement.blindSpot = limit.value == 0 || reference.resultSize().rms == 0
                            ? 0
                            : blindSpotOf(reference, limit.value * ulpOf(precision, reference.resultSize().largest));
}

}  // namespace gpuconform
