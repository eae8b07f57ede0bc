#include "src/oracle/judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/ops/family_facts.h"
#include "src/oracle/examination.h"
#include "src/oracle/structure.h"
#include "src/oracle/sum/sample_rule.h"
#include "src/oracle/sum/sum_bounds.h"
#include "src/oracle/where.h"
#include "src/support/parallel.h"

namespace gpuconform {
namespace {

bool isTransform(const Standard& standard) {
  return classOf(standard.traits.arithmetic).summation == Summation::kTransformed;
}

void applyRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  if (partOf<DivisionOp>(reference.anyCase()) != nullptr) {
    applyDivisionRule(reference, standard, judgement);
  } else if (isTransform(standard)) {
    applyTransformRule(reference, standard, judgement);
  } else {
    applySumRule(reference, standard, judgement);
  }
}

bool passesZeros(const Reference& reference, const Standard& standard) {
  Judgement judgement;
  judgement.values = reference.expected().clone();
  const Array& zeros = judgement.values;
  forEachBlock(zeros.size(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) zeros.set(i, std::isfinite(zeros[i]) ? 0 : zeros[i]);
  });
  applyRule(reference, standard, judgement);
  return judgement.status == Status::kPass;
}

// A pass that zeros would get too says nothing, unless the result really is next to nothing.
void doubtBlindPass(const Reference& reference, const Standard& standard, Judgement& judgement) {
  constexpr double kSmallestBlindSpot = 0.5;  // zeros need 1, and it is an estimate
  if (judgement.blindSpot.value_or(0) == 0 || partOf<SumOp>(reference.anyCase()) == nullptr) return;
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
  } else if (isBeyondPrecision(reference)) {
    judgement.status = Status::kSkipped;
    judgement.reason = fmt::format("the sums are so long that a plain loop in {} loses them, and zeros would pass",
                                   nameOf(reference.precision()));
  } else if (judgement.reason.empty()) {
    judgement.reason = "the result is within what the rule allows, so zeros would pass too";
  }
}

std::string shortest(Precision precision, double value) {
  return withType(precision, [&]<class T>(T) { return fmt::to_string(static_cast<T>(value)); });
}

std::string describeElement(const Reference& reference, const Array& values, Index position) {
  const Precision precision = reference.precision();
  std::string line =
      fmt::format("at [{}]: expected {} (Eigen, {}), actual {}", fmt::join(values.coordinatesOf(position), ", "),
                  shortest(precision, reference.expected()[position]), nameOf(precision),
                  values.isPoisoned(position) ? "never written" : shortest(precision, values[position]));
  if (partOf<DivisionOp>(reference.anyCase()) != nullptr) {
    const Term operands = reference.operandsAt(position);
    return line +
           fmt::format(", for x = {}, y = {}", shortest(precision, operands.left), shortest(precision, operands.right));
  }
  const int digits = formatOf(precision).bits / 3 + 2;  // a few more than the precision holds
  return line + fmt::format(", exact {:.{}g}", exactValue(reference.sumAt(position)), digits);
}

}  // namespace

std::optional<std::string> whyNotJudged(const Case& anyCase, const Standard& standard) {
  if (partOf<SumOp>(anyCase) == nullptr) return std::nullopt;
  const ArithmeticClass& itsClass = classOf(standard.traits.arithmetic);
  if (itsClass.storage && !fitsRange(anyCase, *itsClass.storage)) return whyBeyondRange(itsClass);
  const bool isAllTiny = factsOf(partOf<Op>(anyCase)->data).spread == Spread::kTiny && !hasSources(anyCase);
  if (itsClass.summation == Summation::kTruncated && isAllTiny) {
    return fmt::format("the {} class may flush subnormals, so zeros would pass", nameOf(standard.traits.arithmetic));
  }
  return isTransform(standard) ? whyNotForTransforms(anyCase, standard) : std::nullopt;
}

void prepareToJudge(const Reference& reference) {
  if (partOf<SumOp>(reference.anyCase()) != nullptr) prepareSumRule(reference);
}

Judgement judge(const Reference& reference, const Array& output, const Standard& standard) {
  Judgement judgement;
  const std::optional<StructureFault> fault = arrangeAsExpected(reference, output, judgement.values);
  if (!fault || fault->leavesValuesReadable) applyRule(reference, standard, judgement);
  if (fault && (judgement.status == Status::kPass || fault->cause)) {
    judgement.status = Status::kFail;
    judgement.reason = fault->reason;
    judgement.cause = fault->cause;
  }
  if (judgement.status == Status::kPass) doubtBlindPass(reference, standard, judgement);
  return judgement;
}

std::vector<std::string> detailsOf(const Reference& reference, const Judgement& judgement) {
  std::vector<std::string> lines;
  if (judgement.shown) lines.push_back(describeElement(reference, judgement.values, *judgement.shown));
  if (!judgement.isBad.empty()) lines.push_back(describeWhere(reference.output(), judgement.values, judgement.isBad));
  return lines;
}

}  // namespace gpuconform
