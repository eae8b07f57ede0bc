#include <algorithm>

#include "gpuconform/verdict/hypotheses.h"

namespace gpuconform {
namespace {

template <class Predicate>
bool holdsForAllBad(const Evidence& evidence, Predicate predicate) {
  const Judgement& judgement = evidence.failure().judgement;
  return predicate(judgement.values, *judgement.shown) &&
         std::ranges::all_of(evidence.observations(), [&](const Observation& seen) {
           return !seen.isBad || seen.trial != &evidence.failure() || predicate(judgement.values, seen.position);
         });
}

}  // namespace

Explanation neverWritten(const Evidence& evidence) {
  if (!holdsForAllBad(evidence, [](const Array& values, Index at) { return values.isPoisoned(at); }))
    return std::nullopt;
  return "the code does not write these elements";
}

Explanation readsOldOutput(const Evidence& evidence) {
  const Operand& output = evidence.failure().reference->output();
  const auto isComputedNan = [](const Array& values, Index at) {
    return std::isnan(values[at]) && !values.isPoisoned(at);
  };
  if (partOf<SumOp>(evidence.anyCase())->beta != 0 || output.sparsity || !holdsForAllBad(evidence, isComputedNan)) {
    return std::nullopt;
  }
  if (!evidence.passesWith(std::string(output.name) + "=0")) return std::nullopt;
  return "the old output is read although beta is 0";
}

}  // namespace gpuconform
