#include <algorithm>
#include <cstring>

#include "gpuconform/ops/parallel.h"
#include "gpuconform/verdict/rules.h"

namespace gpuconform {
namespace {

// A zero of the other sign is one step away.
double ulpsApart(Precision precision, double actual, double expected) {
  if (sameValue(actual, expected)) return actual == 0 && std::signbit(actual) != std::signbit(expected) ? 1 : 0;
  return std::abs(actual - expected) / ulpOf(precision, std::isfinite(expected) ? expected : 1);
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
    return {matchesFused ? Status::kPass : Status::kFail, measure};
  };
  examineSuspects(std::move(suspects), 1, examine, judgement);
}

}  // namespace gpuconform
