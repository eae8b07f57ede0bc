#include <algorithm>
#include <array>

#include "src/diagnosis/hypotheses.h"
#include "src/inputs/division_recipe.h"
#include "src/oracle/elementwise/division_hypotheses.h"
#include "src/oracle/elementwise/division_reference.h"
#include "src/oracle/oracle.h"

namespace gpuconform {
namespace {

constexpr auto kDivisionHypotheses = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWritten},
    {"flush_to_zero", 1, divisionFlushes},
    {"inputs_rounded", 1, divisionThroughFloat},
    {"narrow_partials", 1, divisionInNarrowSteps},
    {"wrong_rule", 1, wrongRule},
    {"sign_of_zero", 1, signOfZero},
    {"reciprocal", 2, divisionByReciprocal},
    {"fast_math", 3, fastMath},
    {"zeros", 4, zeros},
});

// That is where formulas and roundings disagree.
Case onNearMultiples(Case anyCase) {
  constexpr Index kFewestElements = 1024;
  DivisionOp& op = *partOf<DivisionOp>(anyCase);
  op.data = Family::kNearMultiple;
  op.count = std::max(op.count, kFewestElements);
  if (op.scalar != Scalar::kLeft) op.x.clear();
  if (op.scalar != Scalar::kRight) op.y.clear();
  return anyCase;
}

class DivisionOracle final : public Oracle {
 public:
  [[nodiscard]] std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed) const override {
    return makeDivisionInputs(*partOf<DivisionOp>(anyCase), seed);
  }

  [[nodiscard]] std::shared_ptr<const Reference> makeReference(Case anyCase,
                                                               std::vector<Array> operands) const override {
    return std::make_shared<DivisionReference>(std::move(anyCase), std::move(operands));
  }

  [[nodiscard]] std::optional<std::string> whyNotJudged(const Case& /*anyCase*/,
                                                        const Standard& /*standard*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] bool isExact(const Case& /*anyCase*/) const override { return true; }

  [[nodiscard]] Inquiry inquiryInto(const Case& failed) const override {
    return {.witness = onNearMultiples(failed), .elementsToObserve = 128, .faultsKeepTheirPlaces = false};
  }

  [[nodiscard]] std::span<const Hypothesis> hypotheses(const Case& /*anyCase*/) const override {
    return kDivisionHypotheses;
  }
};

}  // namespace

const Oracle& oracleOfKind(const DivisionOp& /*op*/) {
  static const DivisionOracle oracle;
  return oracle;
}

}  // namespace gpuconform
