#include "src/oracle/sum/hypotheses/fit.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "src/ops/arithmetic_class.h"
#include "src/oracle/sum/finished_reference.h"
#include "src/oracle/sum/narrowing.h"
#include "src/oracle/sum/sum_bounds.h"
#include "src/oracle/sum/unrounding.h"

namespace gpuconform {
namespace {

// A cause does not depend on what a user has loosened.
const Standard& builtInStandard(const Evidence& evidence) {
  static const Tolerances kBuiltIn;
  thread_local std::map<Precision, Standard> standards;
  Standard& standard = standards[evidence.precision()];
  if (standard.thresholds.empty()) standard.thresholds = kBuiltIn.lookup(Gemm::kName, evidence.precision(), "");
  standard.traits = evidence.failure().judgement.traits;
  return standard;
}

// What the subject's class may add to `roundingOf` by rounding or cutting the factors, as TF32 does.
long double narrowingOf(const Sum& sum, long double value, const Evidence& evidence) {
  const ArithmeticClass& itsClass = classOn(evidence.precision(), evidence.failure().judgement.traits.arithmetic);
  if (!itsClass.inputBits) return 0;
  const std::optional<Format>& storage = itsClass.storage;
  const long double ofFactors =
      2 * errorOfNarrowInputs(sum, *itsClass.inputBits, storage ? storage->smallestNormal : 0);
  return ofFactors + (storage ? storage->roundoff * std::abs(value) : 0);
}

}  // namespace

const SumReference& sumsOf(const Trial& trial) {
  const auto* finished = dynamic_cast<const FinishedReference*>(trial.reference.get());
  return finished != nullptr ? finished->sums() : dynamic_cast<const SumReference&>(*trial.reference);
}

long double roundingOf(const Sum& sum, long double value, const Evidence& evidence) {
  const Accumulation accumulation(evidence.anyCase(), builtInStandard(evidence));
  const Roundings roundings = roundingsOf(sum, accumulation.roomForExactSums());
  if (roundings == Roundings::kNone && accumulation.fitsTensorCore(sum)) return 0;
  if (roundings == Roundings::kLastOnly && !hasLastSteps(evidence.anyCase()) && !accumulation.mayCut()) return 0;
  // Wide enough for sums that truncate, as those of tensor cores do.
  const Magnitudes magnitudes = magnitudesOf(sum);
  const auto n = static_cast<double>(magnitudes.nonzero + kExtraRoundings);
  const double drift =
      accumulation.mayCut() ? accumulation.onRandomSigns(n) : n / 4 * formatOf(evidence.wideType()).roundoff;
  return (2 * std::sqrt(n) * accumulation.steps().roundoff + drift) * errorScale(value, magnitudes.euclidean) +
         accumulation.onEqualSigns(n, value, magnitudes.absolute) +
         static_cast<long double>(n) * accumulation.range().smallestSubnormal;
}

std::optional<double> fitOf(const Evidence& evidence, const SumModel& model, Reach reach, Index candidates,
                            const ActivationModel& activation) {
  constexpr double kBitsBeyondChance = 14;
  const Format& output = formatOf(evidence.outputType());
  const bool isFinished = hasLastSteps(evidence.anyCase());
  const Unrounding lastSteps(evidence.anyCase(), builtInStandard(evidence));
  const auto stored = [&](long double value) { return isFinished ? roundTo(output.precision, value) : value; };
  double gain = 0;
  double changed = 0;
  for (const Observation& seen : evidence.observations()) {
    if (reach == Reach::kBadElements && !seen.isBad) continue;
    const Sum sum = model(seen);
    const long double exact = exactValue(sum);
    const auto value = static_cast<double>(exact);
    long double predicted = isFinished ? activated(activationOf(evidence.anyCase()), value) : exact;
    if (activation) predicted = activation(sum, value);
    if (isFinished && std::abs(predicted) > output.largest && !(std::abs(seen.actual) < output.largest)) continue;
    if (!std::isfinite(predicted) || !std::isfinite(seen.actual)) {
      if (!sameValue<long double>(predicted, seen.actual)) return std::nullopt;
      continue;
    }
    const long double ulp = ulpOf(output.precision, seen.actual);
    const long double miss = isFinished && stored(predicted) == seen.actual ? 0 : std::abs(seen.actual - predicted);
    const long double ofLastSteps = isFinished ? ulp / 2 + lastSteps.errorOfActivation(value) : 0;
    if (miss > ulp * 0.501L) {
      const long double excess = miss - roundingOf(sum, exact, evidence) - ofLastSteps;
      if (excess > 0 && excess > narrowingOf(sum, exact, evidence)) return std::nullopt;
    }
    if (stored(predicted) == stored(seen.right)) continue;
    const long double error = std::isfinite(seen.right) ? std::abs(seen.actual - stored(seen.right)) : ulp * 1024;
    gain += static_cast<double>(std::log2(std::max(error, ulp / 4) / std::max(miss, ulp / 4)));
    changed += 1;
  }
  return gain >= kBitsBeyondChance + changed + std::log2(candidates) ? std::optional(gain) : std::nullopt;
}

bool fitsReinterpretation(const Evidence& evidence,
                          const std::function<void(Case&, std::vector<Array>&)>& reinterpret) {
  std::map<const Trial*, Sums> sums;
  const auto model = [&](const Observation& seen) {
    const Reference& reference = *seen.trial->reference;
    if (!sums.contains(seen.trial)) {
      Case other = reference.anyCase();
      std::vector<Array> operands = reference.operands();
      reinterpret(other, operands);
      sums.try_emplace(seen.trial, other, operands);
    }
    return sums.at(seen.trial).sumAt(reference.expected().coordinatesOf(seen.position));
  };
  return fitOf(evidence, model, Reach::kBadElements).has_value();
}

long double productsOf(const Sum& sum) { return exactValue({.terms = sum.terms}); }

double storedFor(const Evidence& evidence, double value) {
  return roundTo(evidence.outputType(), activated(activationOf(evidence.anyCase()), value));
}

bool canFinishAs(const Evidence& evidence, const Observation& seen, const std::function<double(double)>& finish) {
  const Sum& sum = sumOf(seen);
  const long double products = productsOf(sum);
  const long double rounding = sum.alpha == 0 ? 0 : roundingOf(sum, exactValue(sum), evidence) / std::abs(sum.alpha);
  const double first = finish(static_cast<double>(products - rounding));
  const double last = finish(static_cast<double>(products + rounding));
  const double largest = formatOf(evidence.outputType()).largest;
  const bool isInRange = std::abs(first) < largest && std::abs(last) < largest;
  if (!isInRange) return true;  // overflow has several right answers
  const Unrounding lastSteps(evidence.anyCase(), builtInStandard(evidence));
  const double ofActivation = lastSteps.errorOfActivation(static_cast<double>(exactValue(sum)));
  return std::min(first, last) - ofActivation <= seen.actual && seen.actual <= std::max(first, last) + ofActivation;
}

bool isAsCorrectCodeGives(const Evidence& evidence, const Observation& seen) {
  return canFinishAs(evidence, seen, [&](double products) {
    return storedFor(evidence, static_cast<double>(exactValue(sumOf(seen).withProductsAddingUpTo(products))));
  });
}

}  // namespace gpuconform
