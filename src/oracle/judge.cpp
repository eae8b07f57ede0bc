#include "src/oracle/judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "src/oracle/examination.h"
#include "src/oracle/structure.h"
#include "src/oracle/where.h"
#include "src/support/parallel.h"
#include "src/support/spread.h"

namespace gpuconform {
namespace {

void keepSome(Index count, Suspects& suspects, Index size) {
  PositionSet kept(size);
  for (const Index rank : spreadPositions(suspects.positions.size(), count))
    kept.insert(suspects.positions.withRank(rank));
  if (suspects.likeliest && suspects.positions[*suspects.likeliest]) kept.insert(*suspects.likeliest);
  suspects.positions = std::move(kept);
}

void applyRule(const Reference& reference, const Standard& standard, Interest interest, Judgement& judgement,
               std::optional<Index> mostSuspects = {}) {
  const std::unique_ptr<PassRule> rule = reference.ruleFor(standard, judgement.values);
  Suspects suspects = rule->screen(judgement);
  if (mostSuspects) keepSome(*mostSuspects, suspects, judgement.values.size());
  const double allowance =
      examineSuspects(*rule, std::move(suspects), sumLengthOf(reference.anyCase()), interest, judgement);
  if (judgement.shown && judgement.values.isPoisoned(*judgement.shown))
    judgement.reason = "some of the output was never written";
  if (judgement.status == Status::kPass) rule->conclude(allowance, judgement);
}

// A sample will do: where zeros pass on all of it, a few elements that they miss do not make the pass worth much.
bool passesZeros(const Reference& reference, const Standard& standard) {
  constexpr Index kSample = 64;
  return reference.passesZeros(standard).get([&] {
    Judgement judgement;
    judgement.values = reference.expected().clone();
    const Array& zeros = judgement.values;
    forEachBlock(zeros.size(), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) zeros.set(i, std::isfinite(zeros[i]) ? 0 : zeros[i]);
    });
    applyRule(reference, standard, Interest::kWhether, judgement, kSample);
    return judgement.status == Status::kPass;
  });
}

// A pass that zeros would get too says nothing, unless the result really is next to nothing.
void doubtBlindPass(const Reference& reference, const Standard& standard, Judgement& judgement) {
  constexpr double kSmallestBlindSpot = 0.5;  // zeros need 1, and it is an estimate
  if (judgement.blindSpot.value_or(0) == 0) return;
  if (reference.resultSize().rms == 0) {
    if (judgement.reason.empty())
      judgement.reason = "the result is all zeros, so its RMS counts as 1 in the blind spot";
    return;
  }
  if (judgement.blindSpot < kSmallestBlindSpot || !passesZeros(reference, standard)) return;
  Standard ieee = standard;
  ieee.traits.arithmetic = Arithmetic::kIeee;
  // Thresholds that a user has loosened are theirs to answer for, and the run names them.
  const bool isDueToClass = standard.traits.arithmetic != Arithmetic::kIeee && !isAnyLoosened(standard.thresholds) &&
                            !passesZeros(reference, ieee);
  if (isDueToClass) {
    judgement.status = Status::kSkipped;
    judgement.reason = fmt::format("the {} class is so loose here that zeros would pass, which ieee would fail",
                                   nameOf(standard.traits.arithmetic));
  } else if (const auto why = reference.whyBeyondPrecision()) {
    judgement.status = Status::kSkipped;
    judgement.reason = *why + ", and zeros would pass";
  } else if (judgement.reason.empty()) {
    judgement.reason = "the result is within what the rule allows, so zeros would pass too";
  }
}

// Correct code may give NaN in every element, where it multiplies an infinity by zeros that are no terms.
void doubtPassOfNans(const Reference& reference, Judgement& judgement) {
  constexpr Index kSample = 64;
  const Array& values = judgement.values;
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) return;
  }
  const auto isNanRight = [&](Index i) { return std::isnan(reference.definitionAt(values.coordinatesOf(i)).value); };
  if (std::ranges::all_of(spreadPositions(values.size(), kSample), isNanRight)) return;
  judgement.blindSpot = HUGE_VAL;
  judgement.reason = "no value was checked: every element is NaN, which the non-finite inputs allow";
}

std::string describeElement(const Reference& reference, const Array& values, Index position) {
  const Precision precision = reference.precision();
  return fmt::format("at [{}]: expected {} (Eigen, {}), actual {}, {}", fmt::join(values.coordinatesOf(position), ", "),
                     shortestText(precision, reference.expected()[position]), nameOf(precision),
                     values.isPoisoned(position) ? "never written" : shortestText(precision, values[position]),
                     reference.describeAt(position));
}

}  // namespace

Judgement judge(const Reference& reference, const Array& output, const Standard& standard) {
  Judgement judgement;
  judgement.traits = standard.traits;
  const std::optional<StructureFault> fault = arrangeAsExpected(reference, output, judgement.values);
  if (!fault || fault->leavesValuesReadable) applyRule(reference, standard, Interest::kWhere, judgement);
  if (fault && (judgement.status == Status::kPass || fault->cause)) {
    judgement.status = Status::kFail;
    judgement.reason = fault->reason;
    judgement.cause = fault->cause;
  }
  if (judgement.status == Status::kPass) doubtBlindPass(reference, standard, judgement);
  if (judgement.status == Status::kPass) doubtPassOfNans(reference, judgement);
  return judgement;
}

bool wouldFail(const Reference& reference, const Array& values, const Standard& standard) {
  Judgement judgement;
  judgement.values = values;
  applyRule(reference, standard, Interest::kWhether, judgement);
  return failsTheRun(judgement.status);
}

std::vector<std::string> detailsOf(const Reference& reference, const Judgement& judgement) {
  std::vector<std::string> lines;
  if (judgement.shown) lines.push_back(describeElement(reference, judgement.values, *judgement.shown));
  if (!judgement.isBad.empty()) lines.push_back(describeWhere(reference.output(), judgement.values, judgement.isBad));
  return lines;
}

}  // namespace gpuconform
