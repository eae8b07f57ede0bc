#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuconform/ops/case_text.h"
#include "src/diagnosis/hypotheses.h"
#include "src/inputs/sum_inputs.h"
#include "src/ops/family_facts.h"
#include "src/oracle/oracle.h"
#include "src/oracle/sum/accumulation.h"
#include "src/oracle/sum/finished_reference.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"
#include "src/oracle/sum/sum_bounds.h"
#include "src/oracle/sum/transform_rule.h"

namespace gpuconform {
namespace {

constexpr auto kSumHypotheses = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWrittenNorPadding},
    {"reads_old_output", 0, readsOldOutput},
    {"reads_padding", 0, readsPadding},
    {"sorted_columns_assumed", 0, sortedColumnsAssumed},
    {"alpha_ignored", 1, alphaIgnored},
    {"alpha_twice", 1, alphaAppliedTwice},
    {"beta_ignored", 1, betaIgnored},
    {"beta_twice", 1, betaAppliedTwice},
    {"dropped_transpose", 1, droppedTranspose},
    {"flipped_filter", 1, flippedFilter},
    {"lost_term", 1, lostTerm},
    {"doubled_term", 1, doubledTerm},
    {"flush_to_zero", 1, flushToZero},
    {"inputs_rounded", 1, inputsRounded},
    {"infinity_to_nan", 1, infinityToNan},
    {"overflow_lost", 1, overflowLost},
    {"wrong_scale", 1, wrongScale},
    {"wrong_bias", 1, wrongBias},
    {"wrong_gelu", 1, wrongGelu},
    {"wrong_activation", 1, wrongActivation},
    {"intermediate_overflow", 1, intermediateOverflow},
    {"output_cut", 2, outputCut},
    {"ties_away", 2, tiesAway},
    {"rounded_twice", 2, roundedTwice},
    {"narrow_accumulator", 3, accumulatorOfNarrowType},
    {"narrow_partials", 3, partialsInOutputType},
    {"no_promotion", 3, noPromotion},
    {"narrow_accumulator", 4, narrowAccumulatorInAnyOrder},
    {"narrow_partials", 4, partialsInAnyOrder},
    {"no_promotion", 4, noPromotionInAnyOrder},
    {"truncation", 5, truncation},
    {"output_rounded", 5, outputRounded},
    {"narrow_accumulator", 5, narrowAccumulator},
    {"zeros", 6, zeros},
});

// Nothing for a sparse matrix from a file, whose pattern would be lost.
std::optional<Case> onRandomSigns(Case anyCase) {
  const auto isGivenPattern = [](const Operand& operand) { return operand.sparsity && !operand.source.empty(); };
  if (std::ranges::any_of(operandsOf(anyCase), isGivenPattern)) return std::nullopt;
  anyCase = withoutSources(anyCase);
  applySettings(anyCase, "data=signed bits=0");
  return anyCase;
}

class SumOracle final : public Oracle {
 public:
  [[nodiscard]] std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed) const override {
    return makeSumInputs(anyCase, seed);
  }

  [[nodiscard]] std::shared_ptr<const Reference> makeReference(Case anyCase,
                                                               std::vector<Array> operands) const override {
    if (hasLastSteps(anyCase)) return std::make_shared<FinishedReference>(std::move(anyCase), std::move(operands));
    return std::make_shared<SumReference>(std::move(anyCase), std::move(operands));
  }

  [[nodiscard]] std::optional<std::string> whyNotJudged(const Case& anyCase, const Standard& standard) const override {
    const ArithmeticClass& itsClass = classOn(precisionOf(anyCase), standard.traits.arithmetic);
    if (itsClass.storage && !fitsRange(anyCase, *itsClass.storage)) return whyBeyondRange(itsClass);
    const Op& op = *partOf<Op>(anyCase);
    const bool sumsInHalf = itsClass.accumulator == Accumulator::kInputType && op.precision == Precision::kHalf;
    if (sumsInHalf && op.outputType() != Precision::kHalf && !hasSources(anyCase) && !fitsRange(anyCase, kHalfFormat))
      return "these inputs are made for the range of the output, which sums in half do not have";
    if (op.data == Family::kCancel && !hasSources(anyCase) && Accumulation(anyCase, standard).range().isNarrowFloat())
      return fmt::format("data=cancel is made to show the loss that the {} class allows", itsClass.name);
    const bool isAllTiny = factsOf(op.data).spread == Spread::kTiny && !hasSources(anyCase);
    if (itsClass.summation == Summation::kTruncated && isAllTiny) {
      return fmt::format("the {} class may flush subnormals, so zeros would pass", itsClass.name);
    }
    return itsClass.summation == Summation::kTransformed ? whyNotForTransforms(anyCase, standard) : std::nullopt;
  }

  [[nodiscard]] bool isExact(const Case& anyCase) const override {
    return termsOf(anyCase) == Terms::kExact && activationOf(anyCase) != Activation::kGelu;
  }

  [[nodiscard]] Inquiry inquiryInto(const Case& failed) const override {
    constexpr Index kTermsToObserve = 20'000;
    return {.witness = onRandomSigns(failed),
            .elementsToObserve = std::clamp<Index>(kTermsToObserve / (sumLengthOf(failed) + 1), 4, 32),
            .faultsKeepTheirPlaces = true};
  }

  [[nodiscard]] std::span<const Hypothesis> hypotheses(const Case& /*anyCase*/) const override {
    return kSumHypotheses;
  }
};

}  // namespace

const Oracle& oracleOfKind(const SumOp& /*op*/) {
  static const SumOracle oracle;
  return oracle;
}

}  // namespace gpuconform
