#include "src/oracle/elementwise/division_hypotheses.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "src/oracle/elementwise/division_reference.h"

namespace gpuconform {
namespace {

Rule ruleOf(const Evidence& evidence) { return partOf<DivisionOp>(evidence.anyCase())->rule; }

Term pairOf(const Observation& seen) { return std::any_cast<Term>(seen.parts); }

double divideFor(const Observation& seen, const Divider& divider, Term operands) {
  return dynamic_cast<const DivisionReference&>(*seen.trial->reference).divide(divider, operands);
}

bool fitsAll(const Evidence& evidence, const std::function<bool(const Observation&, double x, double y)>& couldGive) {
  return std::ranges::all_of(evidence.observations(), [&](const Observation& seen) {
    return couldGive(seen, pairOf(seen).left, pairOf(seen).right);
  });
}

// Whether it fits that x, y and the result all go through `convert`.
bool fitsThrough(const Evidence& evidence, Precision precision, const std::function<double(double)>& convert) {
  return fitsAll(evidence, [&](const Observation& seen, double x, double y) {
    const auto result = [&](bool fused) {
      return convert(divideFor(seen, {precision, ruleOf(evidence), fused}, {convert(x), convert(y)}));
    };
    return isIdentical(result(false), seen.actual) || isIdentical(result(true), seen.actual);
  });
}

bool gives(const Observation& seen, Divider divider, Term operands) {
  return std::ranges::any_of(std::array{false, true}, [&](bool fused) {
    divider.fused = fused;
    return isIdentical(divideFor(seen, divider, operands), seen.actual);
  });
}

// One element that is slightly off matches some other formula too often.
bool hasSeveralBad(const Evidence& evidence) {
  return std::ranges::count_if(evidence.observations(), &Observation::isBad) >= 4;
}

}  // namespace

Explanation divisionFlushes(const Evidence& evidence) {
  const auto flushed = [&](double value) { return flushedToZero(evidence.precision(), value); };
  if (!fitsThrough(evidence, evidence.wideType(), flushed)) return std::nullopt;
  return "subnormals are flushed to zero";
}

Explanation divisionThroughFloat(const Evidence& evidence) {
  const auto toFloat = [](double value) { return roundTo(Precision::kFloat, value); };
  const bool isWider = formatOf(evidence.precision()).bits > formatOf(Precision::kFloat).bits;
  if (!isWider || !fitsThrough(evidence, Precision::kFloat, toFloat)) return std::nullopt;
  return "inputs rounded to 24 bits: double through float";
}

Explanation divisionInNarrowSteps(const Evidence& evidence) {
  const auto couldGive = [&](const Observation& seen, double x, double y) {
    return gives(seen, {evidence.precision(), ruleOf(evidence)}, {x, y});
  };
  if (isWide(evidence.precision()) || !hasSeveralBad(evidence) || !fitsAll(evidence, couldGive)) return std::nullopt;
  return fmt::format("each step is rounded to {}, and not only the result", nameOf(evidence.precision()));
}

Explanation wrongRule(const Evidence& evidence) {
  constexpr std::array kRules = {std::pair(Rule::kNaive, "the naive rule, which floors a rounded quotient,"),
                                 std::pair(Rule::kTrunc, "C's trunc rule"),
                                 std::pair(Rule::kFloor, "Python's floor rule")};
  for (const auto& each : kRules) {
    const Rule rule = each.first;
    const auto couldGive = [&](const Observation& seen, double x, double y) {
      return gives(seen, {evidence.wideType(), rule}, {x, y});
    };
    if (rule != ruleOf(evidence) && hasSeveralBad(evidence) && fitsAll(evidence, couldGive)) {
      return fmt::format("{} is used in place of rule={}", each.second, nameOf(ruleOf(evidence)));
    }
  }
  return std::nullopt;
}

Explanation signOfZero(const Evidence& evidence) {
  const auto differsInSignOnly = [&](const Observation& seen, double x, double y) {
    return gives(seen, {evidence.wideType(), ruleOf(evidence)}, {x, y}) || (seen.actual == 0 && seen.right == 0);
  };
  if (!fitsAll(evidence, differsInSignOnly)) return std::nullopt;
  const bool followsDividend = fitsAll(evidence, [](const Observation& seen, double x, double) {
    return !seen.isBad || std::signbit(seen.actual) == std::signbit(x);
  });
  return followsDividend && hasSeveralBad(evidence) ? "a zero takes the sign of the dividend"
                                                    : "a zero has the wrong sign";
}

Explanation divisionByReciprocal(const Evidence& evidence) {
  // With fewer, only an error of a whole step counts: 1 in the quotient, or y in the remainder.
  const bool isModulus = std::holds_alternative<Modulus>(evidence.anyCase());
  const auto isOffByAStep = [&](const Observation& seen) {
    return std::abs(seen.actual - seen.right) >= (isModulus ? std::abs(pairOf(seen).right) : 1) / 2;
  };
  for (const bool startsFromQuotient : {false, true}) {
    const auto givesBy = [&](const Observation& seen, std::optional<int> reciprocalError) {
      return gives(seen, {evidence.wideType(), ruleOf(evidence), false, reciprocalError, startsFromQuotient},
                   pairOf(seen));
    };
    const auto needsReciprocal = [&](const Observation& seen) {
      return seen.isBad && !givesBy(seen, std::nullopt) && (hasSeveralBad(evidence) || isOffByAStep(seen));
    };
    if (std::ranges::any_of(evidence.observations(), needsReciprocal) &&
        fitsAll(evidence, [&](const Observation& seen, double, double) { return givesBy(seen, 0); })) {
      return "x / y is computed as x * (1 / y)";
    }
  }
  return std::nullopt;
}

// The hardware's reciprocal is good to an ulp, and fast math also flushes subnormals.
Explanation fastMath(const Evidence& evidence) {
  const double smallestNormal = formatOf(evidence.wideType()).smallestNormal;
  const auto couldGive = [&](const Observation& seen, double x, double y) {
    const auto isNearUnderflow = [&](long double value) { return value != 0 && std::abs(value) < 4 * smallestNormal; };
    if (isNearUnderflow(x) || isNearUnderflow(y) || isNearUnderflow(1 / y) || isNearUnderflow(seen.right) ||
        isNearUnderflow(static_cast<long double>(x) / y)) {
      return true;
    }
    return std::ranges::any_of(std::array{-1, 0, 1}, [&](int ulps) {
      return gives(seen, {evidence.wideType(), ruleOf(evidence), false, ulps}, {x, y});
    });
  };
  const bool failsOnOrdinaryValues = std::ranges::count_if(evidence.observations(), [](const Observation& seen) {
                                       return seen.isBad && std::abs(std::ilogb(pairOf(seen).right)) < 30;
                                     }) >= 4;
  if (!failsOnOrdinaryValues || !fitsAll(evidence, couldGive)) return std::nullopt;
  return "division by an approximate reciprocal, as with --use_fast_math or -prec-div=false";
}

}  // namespace gpuconform
