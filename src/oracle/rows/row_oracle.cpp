#include <fmt/format.h>

#include "src/inputs/row_inputs.h"
#include "src/ops/arithmetic_class.h"
#include "src/oracle/oracle.h"
#include "src/oracle/rows/hypotheses/hypotheses.h"
#include "src/oracle/rows/row_reference.h"

namespace gpuconform {
namespace {

// Random signs; for a norm, with a variance near eps, where its faults differ most from each other.
Case onTellingData(Case anyCase) {
  constexpr Index kFewestElements = 1024;
  anyCase = withoutSources(anyCase);
  if (auto* unary = partOf<Unary>(anyCase)) std::tie(unary->count, unary->first) = std::pair(kFewestElements, 0);
  partOf<Op>(anyCase)->data = partOf<NormOp>(anyCase) != nullptr ? Family::kSmall : Family::kSigned;
  return anyCase;
}

class RowOracle final : public Oracle {
 public:
  [[nodiscard]] std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed) const override {
    return makeRowInputs(anyCase, seed);
  }

  [[nodiscard]] std::shared_ptr<const Reference> makeReference(Case anyCase,
                                                               std::vector<Array> operands) const override {
    return std::make_shared<rows::RowReference>(std::move(anyCase), std::move(operands));
  }

  [[nodiscard]] std::optional<std::string> whyNotJudged(const Case& anyCase, const Standard& standard) const override {
    const ArithmeticClass& itsClass = classOn(precisionOf(anyCase), standard.traits.arithmetic);
    if (!itsClass.storage && itsClass.summation != Summation::kTransformed) return std::nullopt;
    return fmt::format("the {} class has no rule for {}", itsClass.name, opNameOf(anyCase));
  }

  [[nodiscard]] bool isExact(const Case& /*anyCase*/) const override { return false; }

  [[nodiscard]] Inquiry inquiryInto(const Case& failed) const override {
    const bool isElementwise = sumLengthOf(failed) == 1;
    return {
        .witness = onTellingData(failed), .elementsToObserve = isElementwise ? 128 : 8, .faultsKeepTheirPlaces = false};
  }

  [[nodiscard]] std::span<const Hypothesis> hypotheses(const Case& anyCase) const override {
    return visitAs<RowOp, std::span<const Hypothesis>>(anyCase, [](const auto& op) { return rows::hypothesesOf(op); });
  }
};

}  // namespace

const Oracle& oracleOfKind(const RowOp& /*op*/) {
  static const RowOracle oracle;
  return oracle;
}

}  // namespace gpuconform
