#include "gpuconform/ops/case.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "gpuconform/ops/input_error.h"
#include "src/ops/family_facts.h"
#include "src/ops/type_check.h"

namespace gpuconform {
namespace {

const auto& defaultCases() {
  static const auto cases = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{Case(std::in_place_index<kIndex>)...};
  }(std::make_index_sequence<std::variant_size_v<Case>>());
  return cases;
}

// `query` of the case as its own op if that is a sum op, and `otherwise` if not.
template <class Result, class Query>
Result askSumOp(const Case& anyCase, Result otherwise, Query query) {
  return std::visit(
      [&]<class Actual>(const Actual& op) -> Result {
        if constexpr (std::is_base_of_v<SumOp, Actual>) return query(op);
        return otherwise;
      },
      anyCase);
}

}  // namespace

Names opNames() {
  Names names;
  for (const Case& anyCase : defaultCases()) names.push_back(opNameOf(anyCase));
  return names;
}

Case defaultCase(std::string_view op) { return defaultCases()[findName(opNames(), op, "op")]; }

std::string_view opNameOf(const Case& anyCase) {
  return std::visit([](const auto& op) { return op.kName; }, anyCase);
}

Precision precisionOf(const Case& anyCase) { return partOf<Op>(anyCase)->precision; }

Case defaultsLike(const Case& anyCase) {
  Case defaults = defaultCases()[anyCase.index()];
  partOf<Op>(defaults)->precision = precisionOf(anyCase);
  return defaults;
}

Precision outputTypeOf(const Case& anyCase) {
  return std::visit([](const auto& op) { return op.outputType(); }, anyCase);
}

Features featuresOf(const Case& anyCase) {
  return std::visit([](const auto& op) { return op.features(); }, anyCase);
}

// The choices decide which operands there are, and their types. Sizes may still be missing, or make no sense.
std::optional<Precision> typeOfOperand(Case anyCase, std::string_view name) {
  Case tiny = defaultsLike(anyCase);
  const Fields given = fieldsOf(anyCase);
  for (const Field& field : fieldsOf(tiny)) {
    if (Index* size = field.as<Index>(); size != nullptr && field.size() == kUnset) *size = 1;
    if (std::holds_alternative<Choice>(field.member) || field.as<bool>() != nullptr)
      field.parse(findField(given, field.key).text());
  }
  const Operands operands = operandsOf(tiny);
  const auto found = std::ranges::find(operands, name, &Operand::name);
  return found == operands.end() ? std::nullopt : std::optional(found->precision);
}

Fields fieldsOf(Case& anyCase) {
  return std::visit([](auto& op) { return op.fields(); }, anyCase);
}

Operands operandsOf(const Case& anyCase) {
  return std::visit([](const auto& op) { return op.operands(); }, anyCase);
}

bool hasSources(const Case& anyCase) {
  return std::ranges::any_of(operandsOf(anyCase), [](const Operand& operand) { return !operand.source.empty(); });
}

Case withoutSources(Case anyCase) {
  for (const Field& field : fieldsOf(anyCase)) {
    if (auto* source = field.as<std::string>()) source->clear();
  }
  return anyCase;
}

Index sumLengthOf(const Case& anyCase) {
  return std::visit([](const auto& op) { return op.sumLength(); }, anyCase);
}

double termCountOf(const Case& anyCase) {
  return static_cast<double>(sumLengthOf(anyCase)) * static_cast<double>(outputOf(operandsOf(anyCase)).layout.count());
}

bool isSelfProduct(const Case& anyCase) {
  return askSumOp(anyCase, false, [](const auto& op) { return op.isSelfProduct(); });
}

bool hasTerms(const Case& anyCase) {
  return sumLengthOf(anyCase) != 0 && askSumOp(anyCase, true, [](const auto& op) { return op.alpha != 0; });
}

std::optional<Convolution> convolutionOf(const Case& anyCase) {
  return std::visit(
      []<class Op>(const Op& op) -> std::optional<Convolution> {
        if constexpr (std::is_convertible_v<Op, Convolution>) return op;
        return std::nullopt;
      },
      anyCase);
}

std::vector<Case> piecesOf(const Case& anyCase) {
  return std::visit(
      [](const auto& op) -> std::vector<Case> {
        if constexpr (requires { op.pieces(); }) {
          const auto pieces = op.pieces();
          return {pieces.begin(), pieces.end()};
        }
        return {op};
      },
      anyCase);
}

double workspaceFactorOf(const Case& anyCase) {
  return std::visit([](const auto& op) { return op.kWorkspaceFactor; }, anyCase);
}

bool readsOutput(const Case& anyCase) { return outputOf(operandsOf(anyCase)).isRead(); }

Terms termsOf(const Case& anyCase) {
  if (formatOf(precisionOf(anyCase)).isInteger()) return Terms::kExact;
  const auto isGiven = [](const Operand& operand) { return operand.isRead() && !operand.source.empty(); };
  if (std::ranges::any_of(operandsOf(anyCase), isGiven)) return Terms::kArbitrary;
  const SumOp& op = *partOf<SumOp>(anyCase);
  const FamilyFacts& family = factsOf(op.data);
  const bool isScaleShort = std::max(significantBits(op.alpha), significantBits(op.beta)) <= 2;
  const bool hasRoom = isScaleShort || family.sums.hasRoomForAnyScale;
  return family.terms == Terms::kExact && !hasRoom ? Terms::kArbitrary : family.terms;
}

bool isValid(const Case& anyCase) {
  try {
    checkCase(anyCase);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void checkCase(const Case& anyCase) {
  checkTypes(anyCase);
  Case copy = anyCase;
  for (const Field& field : fieldsOf(copy)) {
    if (field.as<Index>() != nullptr && field.size() == kUnset) {
      throw InputError(fmt::format("{0} is missing; add it, as in {0}=64", field.key));
    }
  }
  std::visit([](const auto& op) { op.check(); }, anyCase);
  for (const Operand& operand : operandsOf(anyCase)) {
    if (!operand.sparsity) std::ignore = operand.layout.span();  // throws on overflow
  }
}

}  // namespace gpuconform
