#include <fmt/format.h>

#include <algorithm>

#include "src/diagnosis/hypotheses.h"

namespace gpuconform {
namespace {

Rule ruleOf(const Evidence& evidence) { return partOf<DivisionOp>(evidence.anyCase())->rule; }

bool gives(const Observation& seen, Divider divider, Term operands) {
  return std::ranges::any_of(std::array{false, true}, [&](bool fused) {
    divider.fused = fused;
    return isIdentical(seen.trial->reference->divide(divider, operands), seen.actual);
  });
}

// One element that is slightly off matches some other formula too often.
bool hasSeveralBad(const Evidence& evidence) {
  return std::ranges::count_if(evidence.observations(), &Observation::isBad) >= 4;
}

}  // namespace

Explanation wrongRule(const Evidence& evidence) {
  constexpr std::array kRules = {std::pair(Rule::kNaive, "the naive rule, which floors a rounded quotient,"),
                                 std::pair(Rule::kTrunc, "C's trunc rule"),
                                 std::pair(Rule::kFloor, "Python's floor rule")};
  for (const auto& each : kRules) {
    const Rule rule = each.first;
    const auto couldGive = [&](const Observation& seen, double x, double y) {
      return gives(seen, {evidence.precision(), rule}, {x, y});
    };
    if (rule != ruleOf(evidence) && hasSeveralBad(evidence) && evidence.fitsAll(couldGive)) {
      return fmt::format("{} is used in place of rule={}", each.second, nameOf(ruleOf(evidence)));
    }
  }
  return std::nullopt;
}

Explanation signOfZero(const Evidence& evidence) {
  const auto differsInSignOnly = [&](const Observation& seen, double x, double y) {
    return gives(seen, {evidence.precision(), ruleOf(evidence)}, {x, y}) || (seen.actual == 0 && seen.right == 0);
  };
  if (!evidence.fitsAll(differsInSignOnly)) return std::nullopt;
  const bool followsDividend = evidence.fitsAll([](const Observation& seen, double x, double) {
    return !seen.isBad || std::signbit(seen.actual) == std::signbit(x);
  });
  return followsDividend && hasSeveralBad(evidence) ? "a zero takes the sign of the dividend"
                                                    : "a zero has the wrong sign";
}

Explanation divisionByReciprocal(const Evidence& evidence) {
  // With fewer, only an error of a whole step counts: 1 in the quotient, or y in the remainder.
  const bool isModulus = std::holds_alternative<Modulus>(evidence.anyCase());
  const auto isOffByAStep = [&](const Observation& seen) {
    return std::abs(seen.actual - seen.right) >= (isModulus ? std::abs(seen.sum.terms[0].right) : 1) / 2;
  };
  for (const bool startsFromQuotient : {false, true}) {
    const auto givesBy = [&](const Observation& seen, std::optional<int> reciprocalError) {
      return gives(seen, {evidence.precision(), ruleOf(evidence), false, reciprocalError, startsFromQuotient},
                   seen.sum.terms[0]);
    };
    const auto needsReciprocal = [&](const Observation& seen) {
      return seen.isBad && !givesBy(seen, std::nullopt) && (hasSeveralBad(evidence) || isOffByAStep(seen));
    };
    if (std::ranges::any_of(evidence.observations(), needsReciprocal) &&
        evidence.fitsAll([&](const Observation& seen, double, double) { return givesBy(seen, 0); })) {
      return "x / y is computed as x * (1 / y)";
    }
  }
  return std::nullopt;
}

// The hardware's reciprocal is good to an ulp, and fast math also flushes subnormals.
Explanation fastMath(const Evidence& evidence) {
  const double smallestNormal = formatOf(evidence.precision()).smallestNormal;
  const auto couldGive = [&](const Observation& seen, double x, double y) {
    const auto isNearUnderflow = [&](long double value) { return value != 0 && std::abs(value) < 4 * smallestNormal; };
    if (isNearUnderflow(x) || isNearUnderflow(y) || isNearUnderflow(1 / y) || isNearUnderflow(seen.right) ||
        isNearUnderflow(static_cast<long double>(x) / y)) {
      return true;
    }
    return std::ranges::any_of(std::array{-1, 0, 1}, [&](int ulps) {
      return gives(seen, {evidence.precision(), ruleOf(evidence), false, ulps}, {x, y});
    });
  };
  const bool failsOnOrdinaryValues = std::ranges::count_if(evidence.observations(), [](const Observation& seen) {
                                       return seen.isBad && std::abs(std::ilogb(seen.sum.terms[0].right)) < 30;
                                     }) >= 4;
  if (!failsOnOrdinaryValues || !evidence.fitsAll(couldGive)) return std::nullopt;
  return "division by an approximate reciprocal, as with --use_fast_math or -prec-div=false";
}

}  // namespace gpuconform
