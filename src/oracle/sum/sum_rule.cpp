#include "src/oracle/sum/sum_rule.h"

#include <algorithm>
#include <atomic>

#include "src/oracle/examination.h"
#include "src/oracle/sum/bulk_clearing.h"
#include "src/oracle/sum/differences.h"
#include "src/oracle/sum/sample_rule.h"
#include "src/oracle/sum/screen.h"
#include "src/oracle/sum/sum_examination.h"
#include "src/support/parallel.h"
#include "src/support/spread.h"

namespace gpuconform {
namespace {

// Whether, over a sample, Eigen is further from the exact values than the subject is.
bool isReferenceNoisier(const SumReference& reference, const Array& actual) {
  long double balance = 0;
  for (const Index position : spreadPositions(actual.size(), 32)) {
    const Sum sum = reference.sumAt(position);
    const long double exact = exactValue(sum);
    const long double lead = std::abs(reference.expected()[position] - exact) - 2 * std::abs(actual[position] - exact);
    if (const long double share = lead / magnitudesOf(sum).euclidean; std::isfinite(share)) balance += share;
  }
  return balance > 0;
}

void applyRmsRule(const SumReference& reference, const SumBounds& bounds, const Array& actual,
                  const Screening& screening, Judgement& judgement) {
  const bool isOnAnyData = bounds.terms() == Terms::kArbitrary;
  const Measure measure{"RMS of the relative error", screening.rmsInUnits * screening.meanUnit,
                        (isOnAnyData ? bounds.rmsOnAnyData() : bounds.rms().value) * screening.meanUnit, &bounds.rms()};
  if (measure.error <= measure.threshold) return;
  if (isOnAnyData && isErrorDueToData(reference, bounds, actual)) return;
  measure.failIn(judgement, isReferenceNoisier(reference, actual) ? Status::kReferenceFault : Status::kFail);
  judgement.shown = screening.worstPosition;
}

bool isOnDiagonal(const SumReference& reference, const Indices& coordinates) {
  return isSelfProduct(reference.anyCase()) && coordinates[0] == coordinates[1];
}

// Given data may be exact without saying so. If it is, any element that differs from Eigen's shows it.
std::optional<PositionSet> findInexactElements(const SumReference& reference, const SumBounds& bounds,
                                               const Array& actual) {
  PositionSet differing = findDifferences(reference, actual);
  const Indices ranks = spreadPositions(differing.size(), sampleSizeFor(sumLengthOf(reference.anyCase())));
  std::atomic<bool> isAnyExact = false;
  const auto lookAtBlock = [&](Index begin, Index end) {
    for (Index i = begin; i < end && !isAnyExact; ++i) {
      const Indices coordinates = actual.coordinatesOf(differing.withRank(ranks[i]));
      if (bounds.mustBeExact(reference.sumAt(coordinates), isOnDiagonal(reference, coordinates))) isAnyExact = true;
    }
  };
  forEachBlock(std::ssize(ranks), lookAtBlock, sumsAtOnce(sumLengthOf(reference.anyCase()), std::ssize(ranks)));
  return isAnyExact ? std::optional(std::move(differing)) : std::nullopt;
}

// Those that the screen leaves, with what is known about data of unknown structure.
PositionSet refineSuspects(const SumReference& reference, const SumBounds& bounds, const Array& actual,
                           PositionSet suspects) {
  if (bounds.mayBeExact()) {
    if (std::optional<PositionSet> inexact = findInexactElements(reference, bounds, actual)) return std::move(*inexact);
  }
  clearInBulk(reference, bounds, actual, suspects);
  return suspects;
}

bool needsSample(const SumReference& reference, Terms terms) {
  return terms == Terms::kArbitrary || (terms == Terms::kRandomSign && isSelfProduct(reference.anyCase()));
}

class SumRule final : public PassRule {
 public:
  SumRule(const SumReference& reference, const Standard& standard, const Array& actual)
      : reference_(reference), bounds_(reference.anyCase(), standard), actual_(actual) {}

  Suspects screen(Judgement& judgement) override {
    screening_ = screenSums(reference_, bounds_, actual_);
    screening_.worst.recordIn(judgement);
    if (hasRandomSigns() && screening_.measured > 0)
      judgement.bits = bitsKept(actual_.precision(), screening_.rmsOverQ);
    if (bounds_.terms() != Terms::kArbitrary || isRelative()) return {std::move(screening_.suspects)};
    return {refineSuspects(reference_, bounds_, actual_, std::move(screening_.suspects)), screening_.worstSuspect};
  }

  [[nodiscard]] Examination examine(Index position) const override {
    if (actual_.isPoisoned(position)) return {Status::kFail, {"", NAN}};
    const Indices coordinates = actual_.coordinatesOf(position);
    return examineSum(bounds_, reference_.sumAt(coordinates), reference_.expected()[position], actual_[position],
                      isOnDiagonal(reference_, coordinates));
  }

  void conclude(double examinedAllowance, Judgement& judgement) const override {
    // Users' operands may have random signs without saying so, as the files of a dump do.
    const bool mayHaveRandomSigns = hasRandomSigns() || hasSources(reference_.anyCase());
    if (mayHaveRandomSigns && !isRelative() && screening_.measured >= kFewestForRms) {
      applyRmsRule(reference_, bounds_, actual_, screening_, judgement);
    }
    if (judgement.status == Status::kPass && isSampled()) applySampleRule(reference_, bounds_, actual_, judgement);
    if (judgement.status != Status::kPass) return;
    judgement.blindSpot =
        blindSpotOf(reference_, std::max({clearedAllowance(), examinedAllowance, bounds_.smallestStored()}));
  }

 private:
  [[nodiscard]] bool hasRandomSigns() const { return bounds_.terms() == Terms::kRandomSign; }
  [[nodiscard]] bool isRelative() const { return bounds_.relative() != nullptr; }
  [[nodiscard]] bool isSampled() const { return !isRelative() && needsSample(reference_, bounds_.terms()); }

  // The largest distance that would have passed on an element that was not examined.
  [[nodiscard]] double clearedAllowance() const {
    double allowance = screening_.largestAllowance;
    const Index worstPosition = screening_.worstSuspect.value_or(screening_.worstPosition);
    if (isSampled()) allowance = widenBySample(reference_, bounds_, allowance, worstPosition);
    const auto count = static_cast<double>(sumLengthOf(reference_.anyCase()));
    const double underflow =
        (bounds_.terms() == Terms::kExact ? 0 : bounds_.slack(count)) + bounds_.flushableOfPartialSums(count);
    // A result of zeros has no size to compare a few subnormals with.
    return underflow > 0 && reference_.resultSize().rms > 0 ? allowance + underflow : allowance;
  }

  const SumReference& reference_;
  SumBounds bounds_;
  const Array& actual_;
  Screening screening_;
};

}  // namespace

void prepareSumRule(const SumReference& reference) {
  prepareToScreen(reference);
  const Terms terms = termsOf(reference.anyCase());
  if (terms != Terms::kExact) std::ignore = reference.resultSize();
  if (needsSample(reference, terms)) std::ignore = reference.plainSumSample();
}

std::unique_ptr<PassRule> makeSumRule(const SumReference& reference, const Standard& standard, const Array& actual) {
  return std::make_unique<SumRule>(reference, standard, actual);
}

}  // namespace gpuconform
