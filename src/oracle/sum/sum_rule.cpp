#include <algorithm>

#include "src/oracle/sum/bulk_clearing.h"
#include "src/oracle/sum/narrowing.h"
#include "src/oracle/sum/sample_rule.h"
#include "src/oracle/sum/screen.h"
#include "src/oracle/sum/sum_examination.h"

// Two steps. A screen clears nearly all elements by the estimated scales, erring only towards suspicion. What it
// cannot clear is judged by the definition of its sum. Checks over many elements follow.

namespace gpuconform {
namespace {

// Fewer elements say little about an RMS.
constexpr Index kFewestForRms = 256;

// Whether, over a sample, Eigen is further from the exact values than the subject is.
bool isReferenceNoisier(const Reference& reference, const Array& actual) {
  long double balance = 0;
  for (const Index position : spreadPositions(actual.size(), 32)) {
    const Sum sum = reference.sumAt(position);
    const long double exact = exactValue(sum);
    const long double lead = std::abs(reference.expected()[position] - exact) - 2 * std::abs(actual[position] - exact);
    if (const long double share = lead / magnitudesOf(sum).euclidean; std::isfinite(share)) balance += share;
  }
  return balance > 0;
}

void applyRmsRule(const Reference& reference, const SumBounds& bounds, const Screening& screening,
                  Judgement& judgement) {
  const bool isOnAnyData = bounds.terms() == Terms::kArbitrary;
  const Measure measure{"RMS of the relative error", screening.rmsInUnits * screening.meanUnit,
                        (isOnAnyData ? bounds.rmsOnAnyData() : bounds.rms().value) * screening.meanUnit, &bounds.rms()};
  if (measure.error <= measure.threshold) return;
  if (isOnAnyData && isErrorDueToData(reference, bounds, judgement.values)) return;
  measure.failIn(judgement, isReferenceNoisier(reference, judgement.values) ? Status::kReferenceFault : Status::kFail);
  judgement.shown = screening.worstPosition;
}

bool isOnDiagonal(const Reference& reference, const Indices& coordinates) {
  return isSelfProduct(reference.anyCase()) && coordinates[0] == coordinates[1];
}

// Given data may be exact without saying so. If it is, any element that differs from Eigen's shows it.
std::optional<PositionSet> findInexactElements(const Reference& reference, const SumBounds& bounds,
                                               const Array& actual) {
  PositionSet differing = screenExactly(reference, actual).suspects;
  const Indices ranks = spreadPositions(differing.size(), sampleSizeFor(sumLengthOf(reference.anyCase())));
  const bool isAnyExact = std::ranges::any_of(ranks, [&](Index rank) {
    const Indices coordinates = actual.coordinatesOf(differing.withRank(rank));
    return bounds.mustBeExact(reference.sumAt(coordinates), isOnDiagonal(reference, coordinates));
  });
  return isAnyExact ? std::optional(std::move(differing)) : std::nullopt;
}

// Those that the screen leaves, with what is known about data of unknown structure.
PositionSet refineSuspects(const Reference& reference, const SumBounds& bounds, const Array& actual,
                           PositionSet suspects) {
  if (bounds.mayBeExact()) {
    if (std::optional<PositionSet> inexact = findInexactElements(reference, bounds, actual)) return std::move(*inexact);
  }
  clearInBulk(reference, bounds, actual, suspects);
  return suspects;
}

bool needsSample(const Reference& reference, Terms row) {
  return row == Terms::kArbitrary || (row == Terms::kRandomSign && isSelfProduct(reference.anyCase()));
}

}  // namespace

void prepareSumRule(const Reference& reference) {
  prepareToScreen(reference);
  const Terms row = termsOf(reference.anyCase());
  if (row != Terms::kExact) std::ignore = reference.resultSize();
  if (needsSample(reference, row)) std::ignore = reference.plainSumSample();
}

void applySumRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  const SumBounds bounds(reference.anyCase(), standard);
  const Array& actual = judgement.values;
  const Index length = sumLengthOf(reference.anyCase());
  const bool hasRandomSigns = bounds.terms() == Terms::kRandomSign;
  const bool isRelative = bounds.relative() != nullptr;

  Screening screening = screen(reference, bounds, actual);
  screening.worst.recordIn(judgement);
  if (hasRandomSigns && screening.measured > 0) judgement.bits = bitsKept(actual.precision(), screening.rmsOverQ);
  const bool usesYardsticks = bounds.terms() == Terms::kArbitrary && !isRelative;
  if (usesYardsticks) screening.suspects = refineSuspects(reference, bounds, actual, std::move(screening.suspects));

  const auto examine = [&](Index position) {
    if (actual.isPoisoned(position)) return Examination{Status::kFail, {"", NAN}};
    const Indices coordinates = actual.coordinatesOf(position);
    return examineSum(bounds, reference.sumAt(coordinates), reference.expected()[position], actual[position],
                      isOnDiagonal(reference, coordinates));
  };
  const double examined =
      examineSuspects(std::move(screening.suspects), usesYardsticks ? screening.worstSuspect : std::nullopt, length,
                      examine, judgement);
  if (judgement.shown && actual.isPoisoned(*judgement.shown)) judgement.reason = "some of the output was never written";

  const bool isSampled = !isRelative && needsSample(reference, bounds.terms());
  // Users' operands may have random signs without saying so, as the files of a dump do.
  const bool mayHaveRandomSigns = hasRandomSigns || hasSources(reference.anyCase());
  if (judgement.status == Status::kPass && mayHaveRandomSigns && !isRelative && screening.measured >= kFewestForRms) {
    applyRmsRule(reference, bounds, screening, judgement);
  }
  if (judgement.status == Status::kPass && isSampled) applySampleRule(reference, bounds, judgement);
  if (judgement.status != Status::kPass) return;

  double allowance = screening.largestAllowance;
  const Index worstPosition = screening.worstSuspect.value_or(screening.worstPosition);
  if (isSampled) allowance = widenBySample(reference, bounds, allowance, worstPosition);
  const auto terms = static_cast<double>(length);
  const double underflow =
      (bounds.terms() == Terms::kExact ? 0 : bounds.slack(terms)) + bounds.flushableOfPartialSums(terms);
  // A result of zeros has no size to compare a few subnormals with.
  if (underflow > 0 && reference.resultSize().rms > 0) allowance += underflow;
  judgement.blindSpot = blindSpotOf(reference, std::max({allowance, examined, bounds.smallestStored()}));
}

}  // namespace gpuconform
