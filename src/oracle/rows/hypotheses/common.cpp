#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/oracle/rows/hypotheses/hypotheses.h"

namespace gpuconform::rows {
namespace {

// A sum that is a little off moves a whole row one way too, but then rounding takes some elements the other way.
bool hasRoundedUp(const SeenRow& seen) {
  for (Index i = 0; seen.isBad && i < std::ssize(seen.actual); ++i) {
    if (!seen.right[i].isFree && std::abs(seen.actual[i]) > std::abs(seen.right[i].value) + seen.right[i].unit)
      return true;
  }
  return false;
}

// The number of elements that are off, or 0 unless cutting the output accounts for them all.
int countCutElements(const Evidence& evidence) {
  int count = 0;
  const auto isCut = [&](const SeenRow& seen, Index column) {
    const long double right = std::abs(seen.right[column].value);
    const double stored = std::abs(seen.actual[column]);
    ++count;
    // What is cut has the usual error already, which in attention is a good part of a step.
    return stored < right && right - stored < ulpOf(seen.format().precision, stored) + seen.right[column].unit;
  };
  const SeenRows& rows = rowsOf(evidence);
  if (!formatOf(evidence.outputType()).isNarrowFloat() || std::ranges::any_of(rows.all(), hasRoundedUp)) return 0;
  return rows.holdsWhereOff(isCut) ? count : 0;
}

// A fault of precision shows on any data, so the witness must have it too. Errors that are too few to prove a cut
// output may still come from one.
bool mayHaveLostPrecision(const Evidence& evidence) {
  return rowsOf(evidence).isWitnessBad() && countCutElements(evidence) == 0;
}

}  // namespace

Explanation readsPadding(const Evidence& evidence) {
  const auto isNan = [](const Array& values, Index at) { return std::isnan(values[at]); };
  const auto* op = partOf<MatrixOp>(evidence.anyCase());
  if (op->ldPad == 0 || !isNan(evidence.failure().judgement.values, *evidence.failure().judgement.shown) ||
      !evidence.passesWith("ld_pad=0"))
    return std::nullopt;
  return "padding is read as data, as when a size is taken for the leading dimension";
}

std::string describeCut(Precision output) {
  return fmt::format("the result is cut to {}, and not rounded to nearest", nameOf(output));
}

Explanation outputIsCut(const Evidence& evidence) {
  constexpr int kFewestToExplain = 8;
  if (countCutElements(evidence) < kFewestToExplain) return std::nullopt;
  return describeCut(evidence.outputType());
}

Explanation narrowSteps(const Evidence& evidence) {
  const Format& input = formatOf(evidence.precision());
  const SeenRows& rows = rowsOf(evidence);
  const auto inInputType = [&](Leniency leniency) {
    leniency.steps = leniency.range = &input;
    leniency.ofPartials = input.roundoff / 2;
    return leniency;
  };
  if (!input.isNarrowFloat() || !mayHaveLostPrecision(evidence) || !rows.fitLeniency(inInputType)) return std::nullopt;
  return fmt::format("results on the way are rounded to {}, and not only the last", input.name);
}

Explanation narrowAccumulator(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const Format& input = formatOf(evidence.precision());
  for (const Precision type : {Precision::kFloat, Precision::kHalf, Precision::kBfloat16}) {
    const auto addingInIt = [&](Leniency leniency) {
      leniency.steps = leniency.range = leniency.accumulator = &formatOf(type);
      return leniency;
    };
    const bool isPlausible = input.isNarrowFloat() ? type == input.precision : formatOf(type).bits < input.bits;
    if (isPlausible && mayHaveLostPrecision(evidence) && rows.fitLeniency(addingInIt))
      return fmt::format("a narrow accumulator: the errors are those of sums in {}", nameOf(type));
  }
  return std::nullopt;
}

}  // namespace gpuconform::rows
