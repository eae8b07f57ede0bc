#include "src/inputs/given_call.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/inputs/inputs.h"
#include "src/inputs/memory_need.h"
#include "src/inputs/source.h"
#include "src/ops/type_check.h"

namespace gpuconform {
namespace {

using GivenArrays = std::map<std::string, GivenArray, std::less<>>;

// The keys of an op's operands: its inputs in their order, the old output if it has one, and then any further ones.
Fields sourceFieldsOf(Case& anyCase) {
  Fields fields = fieldsOf(anyCase);
  std::erase_if(fields, [](const Field& field) { return field.as<std::string>() == nullptr; });
  return fields;
}

// A type that cannot be right is left to be named by its operand.
void adoptTypes(Case& anyCase, const GivenCall& call) {
  Op& op = *partOf<Op>(anyCase);
  op.precision = call.inputs[0].array.precision();
  const Precision ofResult = call.result.array.precision();
  if (!isWide(op.precision) && std::ranges::count(outputTypesOf(op.precision), ofResult) > 0) op.out = ofResult;
  if (auto* gemm = partOf<Gemm>(anyCase);
      gemm != nullptr && isFp8(op.precision) && isFp8(call.inputs[1].array.precision()))
    gemm->bType = call.inputs[1].array.precision();
  if (auto* norm = partOf<NormOp>(anyCase);
      norm != nullptr && call.inputs[1].array.precision() == wideTypeOf(op.precision))
    norm->weightType = wideTypeOf(op.precision);
}

void markScalar(DivisionOp& op, const Array& x, const Array& y) {
  if (x.size() == y.size()) return;
  if (x.size() == 1) op.scalar = Scalar::kLeft;
  if (y.size() == 1) op.scalar = Scalar::kRight;
}

// A transposition then says only how the arrays are stored, so the sizes are taken without it.
std::optional<std::string> takeOutTransposes(Case& anyCase) {
  Case defaults = defaultsLike(anyCase);
  for (const Field& field : fieldsOf(anyCase)) {
    if (field.key != "trans" || partOf<SparseOp>(anyCase) != nullptr) continue;
    std::string setting = "trans=" + field.text();
    field.parse(findField(fieldsOf(defaults), field.key).text());
    return setting;
  }
  return std::nullopt;
}

// The checked case with the sizes of the operands and, where those leave one open, of the result.
Case caseOf(const GivenCall& call, const std::vector<GivenArray>& inOrder) {
  Case anyCase = defaultCase(call.op);
  adoptTypes(anyCase, call);
  applySettings(anyCase, call.settings);
  const Fields sources = sourceFieldsOf(anyCase);
  expect(std::ranges::all_of(sources, [](const Field& source) { return source.as<std::string>()->empty(); }),
         call.wording.ifSourceIsSet);
  expect(!call.old || (partOf<SumOp>(anyCase) != nullptr && inOrder.size() <= sources.size()),
         call.op + " has no old result; " + call.wording.ifOldIsNeedless);

  if (auto* division = partOf<DivisionOp>(anyCase)) markScalar(*division, inOrder[0].array, inOrder[1].array);
  const std::optional<std::string> transposes = call.isLogical ? takeOutTransposes(anyCase) : std::nullopt;
  const auto adopt = [&](std::string_view name, const GivenArray& given) {
    std::visit([&](auto& actual) { actual.adopt(name, given.array.shape()); }, anyCase);
  };
  for (std::size_t i = 0; i < inOrder.size(); ++i) adopt(sources.at(i).key, inOrder[i]);
  if (!call.result.isPlain) adopt(sources[std::min(call.inputs.size(), sources.size() - 1)].key, call.result);
  if (transposes) applySettings(anyCase, *transposes);
  checkCase(anyCase);
  if (const auto shortfall = memoryShortfall(anyCase)) throw InputError(*shortfall);
  return anyCase;
}

Array valuesFor(const Operand& operand, const GivenArray& given, const GivenCall& call) {
  const Array& array = given.array;
  expect(array.precision() == operand.precision,
         fmt::format("it is {}, but the other operands make it {}; convert one of them", nameOf(array.precision()),
                     nameOf(operand.precision)));
  if (call.isLogical && operand.transposed && !operand.sparsity && !array.pattern() && array.layout().rank() >= 2)
    return array.viewedAs(array.layout().transposed());
  if (!given.isPlain || array.size() != operand.layout.count()) return array;
  return array.viewedAs(packedMatrices(operand.storedShape(), call.isColumnMajor && !operand.name.ends_with("_scale")));
}

std::vector<Array> storageOf(const Case& anyCase, const GivenArrays& given, const GivenCall& call) {
  std::vector<Array> arrays;
  for (const Operand& operand : operandsOf(anyCase)) {
    const std::string name(operand.name);
    const auto found = given.find(name);
    if (found == given.end()) {
      expect(operand.isWritten(), name + " is missing; " + call.wording.ifOperandIsMissing);
      expect(!operand.isRead(), "beta needs the old result; " + call.wording.ifOldIsMissing);
      arrays.push_back(unsetStorageOf(operand));
      continue;
    }
    arrays.push_back(withPlace(name, [&] {
      checkPatternOf(found->second.array);
      return asOperand(valuesFor(operand, found->second, call), operand);
    }));
    if (operand.fill) applyFill(arrays.back(), *operand.fill);
  }
  return arrays;
}

}  // namespace

ReadCall readCall(const GivenCall& call) {
  std::vector<GivenArray> inOrder = call.inputs;
  if (call.old) inOrder.push_back(*call.old);
  Case anyCase = caseOf(call, inOrder);
  const Fields sources = sourceFieldsOf(anyCase);
  GivenArrays byName = call.further;
  for (std::size_t i = 0; i < inOrder.size(); ++i) byName.emplace(sources[i].key, inOrder[i]);
  std::vector<Array> operands = storageOf(anyCase, byName, call);
  const Operand output = outputOf(operandsOf(anyCase));
  const Array result = withPlace(call.wording.result, [&] {
    // Where the result is meant to be CSR, a broken pattern is a fault for the verdict to name.
    if (!output.sparsity) checkPatternOf(call.result.array);
    return valuesFor(output, call.result, call);
  });
  const std::string textWithoutSources = caseText(anyCase);
  // The rule is stricter with generated inputs, whose signs it knows.
  for (const auto& [name, given] : byName) findField(sources, name).parse(name);
  checkCase(anyCase);
  return {anyCase, textWithoutSources, std::move(operands), result};
}

void checkPatternOf(const Array& array) {
  const auto& pattern = array.pattern();
  if (!pattern) return;
  expect(pattern->indptr.front() == 0 && pattern->indptr.back() == pattern->entries() &&
             std::ranges::is_sorted(pattern->indptr),
         "indptr does not rise from 0 to the number of entries; give valid CSR that counts from zero");
  expect(std::ranges::all_of(pattern->indices, [&](CsrIndex index) { return index >= 0 && index < pattern->columns; }),
         "a column index lies outside the matrix; give valid CSR that counts from zero");
}

Layout packedMatrices(const Indices& shape, bool isColumnMajor) {
  if (!isColumnMajor || shape.size() < 2) return Layout::rowMajor(shape);
  Indices swapped = shape;
  std::swap(swapped.back(), swapped[shape.size() - 2]);
  return Layout::rowMajor(swapped).transposed();
}

}  // namespace gpuconform
