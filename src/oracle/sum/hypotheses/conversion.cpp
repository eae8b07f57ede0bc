// Faults in the step from a right sum to a narrow output.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"
#include "src/oracle/sum/narrowing.h"

namespace gpuconform {
namespace {

using Finish = std::function<double(const Sum&, double products)>;

// Only sums of `fewestTerms` count towards the evidence.
bool explainsAll(const Evidence& evidence, const Finish& finish, Index fewestTerms = 1) {
  const auto fits = [&](const Observation& seen) {
    return canFinishAs(evidence, seen, [&](double products) { return finish(sumOf(seen), products); });
  };
  const auto tells = [&](const Observation& seen) {
    return magnitudesOf(sumOf(seen)).nonzero >= fewestTerms && !isAsCorrectCodeGives(evidence, seen);
  };
  return hasNarrowOutput(evidence) && std::ranges::all_of(evidence.observations(), fits) &&
         std::ranges::count_if(evidence.observations(), tells) >= kFewestToExplain;
}

bool fitsConversion(const Evidence& evidence, const std::function<double(double)>& convert) {
  return explainsAll(evidence, [&](const Sum& sum, double products) {
    const double value = plainSum(sum.withProductsAddingUpTo(products), Precision::kFloat, 1);
    return convert(activated(activationOf(evidence.anyCase()), value));
  });
}

bool fitsRounding(const Evidence& evidence, Rounding rounding) {
  const Format& output = formatOf(evidence.outputType());
  return fitsConversion(evidence,
                        [&](double value) { return narrowed(value, output.bits, rounding, output.smallestNormal); });
}

// The steps of an epilogue, in their order. Each may be rounded to the output's type.
constexpr std::array kSteps = {"the sum is", "alpha times the sum is", "beta times the old output is",
                               "the value before the bias is", "the value before the activation is"};

double finishRoundingSteps(const Evidence& evidence, unsigned steps, const Sum& sum, double products) {
  const auto step = [&](int which, double value) {
    return roundTo((steps >> which & 1) != 0 ? evidence.outputType() : Precision::kFloat, value);
  };
  const double scaled = step(1, sum.alpha * step(0, products));
  return storedFor(evidence, step(4, step(3, scaled + step(2, sum.beta * sum.addend)) + sum.bias));
}

}  // namespace

Explanation outputCut(const Evidence& evidence) {
  if (!fitsRounding(evidence, Rounding::kTowardZero)) return std::nullopt;
  return fmt::format("the sums are right, but the output is cut to {}, not rounded", nameOf(evidence.outputType()));
}

Explanation tiesAway(const Evidence& evidence) {
  if (!fitsRounding(evidence, Rounding::kNearestAway)) return std::nullopt;
  return "the sums are right, but the output's ties are rounded away from zero, not to even";
}

Explanation roundedTwice(const Evidence& evidence) {
  const Precision output = evidence.outputType();
  for (const Precision via : {Precision::kHalf, Precision::kBfloat16}) {
    const auto twice = [&](double value) { return roundTo(output, roundTo(via, value)); };
    if (formatOf(via).bits > formatOf(output).bits && fitsConversion(evidence, twice))
      return fmt::format("the output is rounded twice: to {}, and then to {}", nameOf(via), nameOf(output));
  }
  // A narrow accumulator does the same to a short sum.
  constexpr Index kFewestTerms = 8;
  for (int count = 1; count <= std::ssize(kSteps); ++count) {
    for (unsigned steps = 1; steps < 1U << kSteps.size(); ++steps) {
      const auto finish = [&](const Sum& sum, double products) {
        return finishRoundingSteps(evidence, steps, sum, products);
      };
      if (std::popcount(steps) != count || !explainsAll(evidence, finish, kFewestTerms)) continue;
      return fmt::format("the output is rounded {}: {} rounded to {} first, as when an epilogue is not fused",
                         count == 1 ? "twice" : "several times", kSteps[std::countr_zero(steps)], nameOf(output));
    }
  }
  return std::nullopt;
}

// It reads every bad element, as this cause says that no result within the range is wrong.
Explanation overflowLost(const Evidence& evidence) {
  const Judgement& judgement = evidence.failure().judgement;
  const auto fits = [&](Index position) {
    return std::isinf(evidence.failure().reference->expected()[position]) && std::isfinite(judgement.values[position]);
  };
  const auto isInfiniteByInputs = [](const Observation& seen) { return seen.isBad && !std::isfinite(seen.right); };
  if (!fits(*judgement.shown) || std::ranges::any_of(evidence.observations(), isInfiniteByInputs)) return std::nullopt;
  if (!std::ranges::all_of(judgement.isBad.from(0, judgement.isBad.size()), fits)) return std::nullopt;
  return "a result beyond the output's range is not infinite: it is clamped, wraps or is cleared";
}

}  // namespace gpuconform
