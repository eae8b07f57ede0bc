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

// Atomics change the last bits from run to run. Here the gross errors themselves come and go.
Explanation race(const Evidence& evidence) {
  const Trial& first = evidence.failure();
  const std::optional<Trial> second = first.judgement.error > 1e-3 ? evidence.rerun(evidence.anyCase()) : std::nullopt;
  if (!second || second->judgement.values.size() == 0) return std::nullopt;
  const bool errorsMove = std::ranges::any_of(evidence.observations(), [&](const Observation& seen) {
    const long double error = std::abs(seen.actual - seen.right);
    return seen.trial == &first && seen.isBad && error > 1e-3 * std::abs(seen.right) &&
           std::abs(second->judgement.values[seen.position] - seen.actual) > error / 4;
  });
  if (!errorsMove) return std::nullopt;
  return "a race, or a read of memory that was never set: the errors change from run to run";
}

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
