#include "src/ops/type_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/input_error.h"
#include "src/ops/family_facts.h"

namespace gpuconform {
namespace {

void checkOutput(const Op& op) {
  const std::vector<Precision> possible = outputTypesOf(op.precision);
  if (std::ranges::count(possible, op.outputType()) > 0) return;
  const bool isNarrowed = isWide(op.precision) && formatOf(op.outputType()).bytes == 2;
  Names names;
  for (const Precision each : possible) names.push_back(nameOf(each));
  throw InputError(fmt::format("{} inputs cannot give out={}; use out={}{}", nameOf(op.precision),
                               nameOf(op.outputType()), fmt::join(names, " or "),
                               isNarrowed ? fmt::format(", or {} inputs", nameOf(op.outputType())) : ""));
}

void checkGemm(const Gemm& op) {
  if (op.typeOfB() != op.precision && !(isFp8(op.precision) && isFp8(op.typeOfB()))) {
    throw InputError(fmt::format("only e4m3 and e5m2 mix in a product; use b_type={}", nameOf(op.precision)));
  }
  if (!formatOf(op.precision).isInteger()) return;
  expect(op.scale == Scale::kNone, "scales do not fit the int32 result of int8; use scale=none, or e4m3 inputs");
  expect(op.activation != Activation::kGelu, "GELU does not fit the int32 result of int8; use activation=relu");
}

}  // namespace

std::vector<Precision> outputTypesOf(Precision input) {
  using enum Precision;
  std::vector<Precision> types = {formatOf(input).defaultOutput};
  if (isWide(input) || formatOf(input).isInteger()) return types;
  for (const Precision other : {kFloat, kHalf, kBfloat16, kE4m3, kE5m2}) {
    if (other != types.front() && formatOf(other).bytes >= formatOf(input).bytes) types.push_back(other);
  }
  return types;
}

Family nearestFamily(const Op& op) {
  const Format& input = formatOf(op.precision);
  const FamilyFacts& family = factsOf(op.data);
  if (input.isInteger() && !family.sums.suitsIntegers) return Family::kSigned;
  if (family.sums.factorBits > input.bits) return Family::kIntegers;
  // A tie of the accumulator's own type is no exact sum.
  return op.data == Family::kTies && isWide(op.outputType()) ? Family::kRoundingSum : op.data;
}

void checkTypes(const Case& anyCase) {
  const Op& op = *partOf<Op>(anyCase);
  expect(op.precision != Precision::kInt32, "int32 is a type of outputs only; use int8, whose output it is");
  const auto* gemm = partOf<Gemm>(anyCase);
  if (gemm == nullptr && formatOf(op.precision).bytes == 1) {
    throw InputError(fmt::format("{} is for gemm only; use {} half", nameOf(op.precision), opNameOf(anyCase)));
  }
  if (const auto* reduce = partOf<Reduce>(anyCase); reduce != nullptr && reduce->fn == Reduction::kArgmax) {
    expect(reduce->outputType() == Precision::kInt32, "fn=argmax gives int32; leave out= out");
  } else {
    checkOutput(op);
  }
  if (gemm != nullptr) checkGemm(*gemm);
  const bool isOfThisKind = partOf<SumOp>(anyCase) != nullptr && factsOf(op.data).isForSums();
  if (isOfThisKind && nearestFamily(op) != op.data) {
    throw InputError(fmt::format("data={} does not fit {} inputs with out={}; use data={}", nameOf(op.data),
                                 nameOf(op.precision), nameOf(op.outputType()), nameOf(nearestFamily(op))));
  }
}

}  // namespace gpuconform
