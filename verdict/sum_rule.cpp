#include "gpuconform/verdict/plain_sum_rule.h"
#include "gpuconform/verdict/screen.h"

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
  const Measure measure{"RMS of the relative error", screening.rmsInUnits * screening.meanUnit,
                        bounds.rms().value * screening.meanUnit, &bounds.rms()};
  if (measure.error <= measure.threshold) return;
  measure.failIn(judgement, isReferenceNoisier(reference, judgement.values) ? Status::kReferenceFault : Status::kFail);
  judgement.shown = screening.worstPosition;
}

}  // namespace

void prepareSumRule(const Reference& reference) {
  prepareToScreen(reference);
  const Terms row = termsOf(reference.anyCase());
  if (row == Terms::kArbitrary || (row == Terms::kRandomSign && isSelfProduct(reference.anyCase()))) {
    std::ignore = reference.plainSumSample();
  }
}

void applySumRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  const SumBounds bounds(reference.anyCase(), standard);
  const Array& actual = judgement.values;
  const bool isSelf = isSelfProduct(reference.anyCase());
  const bool hasRandomSigns = bounds.row() == Terms::kRandomSign;

  Screening screening = screen(reference, bounds, actual);
  screening.worst.recordIn(judgement);
  if (hasRandomSigns && screening.measured > 0) judgement.bits = bitsKept(actual.precision(), screening.rmsOverQ);

  const auto examine = [&](Index position) {
    if (actual.isPoisoned(position)) return Examination{Status::kFail, {"", NAN}};
    const Indices coordinates = actual.coordinatesOf(position);
    return bounds.examine(reference.sumAt(coordinates), reference.expected()[position], actual[position],
                          isSelf && coordinates[0] == coordinates[1]);
  };
  examineSuspects(std::move(screening.suspects), sumLengthOf(reference.anyCase()), examine, judgement);
  if (judgement.shown && actual.isPoisoned(*judgement.shown)) judgement.reason = "some of the output was never written";

  if (judgement.status != Status::kPass || bounds.row() == Terms::kExact || bounds.relative() != nullptr) return;
  if (hasRandomSigns && screening.measured >= kFewestForRms) applyRmsRule(reference, bounds, screening, judgement);
  if (judgement.status == Status::kPass && !bounds.isTf32() && (!hasRandomSigns || isSelf)) {
    applyPlainSumRule(reference, standard, judgement);
  }
}

}  // namespace gpuconform
