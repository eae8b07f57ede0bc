#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/diagnosis/hypotheses.h"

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
  if (!evidence.isOfDivision() && readsPadding(evidence)) return std::nullopt;
  return "the code does not write these elements";
}

// The gaps of the inputs hold poison, as an unwritten output does. So the output starts as zeros here.
Explanation readsPadding(const Evidence& evidence) {
  const Trial& failure = evidence.failure();
  const Operands operands = operandsOf(evidence.anyCase());
  const auto hasPadding = [](const Operand& input) {
    return !input.isWritten() && !input.sparsity && input.layout.hasGaps();
  };
  // Elements that miss the padding still read from the wrong places, and are finite.
  const auto seenNan = std::ranges::find_if(evidence.observations(), [&](const Observation& seen) {
    return seen.trial == &failure && seen.isBad && std::isnan(seen.actual);
  });
  if (std::ranges::none_of(operands, hasPadding) || seenNan == evidence.observations().end()) {
    return std::nullopt;
  }
  Case withOldOutput = evidence.anyCase();
  if (!readsOutput(withOldOutput)) applySettings(withOldOutput, std::string(outputOf(operands).name) + "=0");
  const std::optional<Trial> trial = evidence.rerun(withOldOutput);
  if (!trial || trial->judgement.values.size() == 0 || !std::isnan(trial->judgement.values[seenNan->position])) {
    return std::nullopt;
  }
  Case packed = evidence.anyCase();
  for (const Field& field : fieldsOf(packed)) {
    if (field.key == "ld_pad" || field.key == "batch_gap") field.parse("0");
  }
  if (!evidence.passes(packed)) return std::nullopt;
  return "padding is read as data, as when a size is taken for the leading dimension";
}

Explanation zeros(const Evidence& evidence) {
  const auto& observations = evidence.observations();
  const auto isZero = [](const Observation& seen) { return seen.actual == 0; };
  const auto isLost = [&](const Observation& seen) { return isZero(seen) && seen.right != 0; };
  if (std::ranges::none_of(observations, isLost) ||
      !std::ranges::all_of(observations, [&](const Observation& seen) { return !seen.isBad || isZero(seen); })) {
    return std::nullopt;
  }
  return fmt::format("{}: the result is never stored, or is cleared afterwards",
                     std::ranges::all_of(observations, isZero) ? "an output of zeros" : "zeros in place of values");
}

Explanation readsOldOutput(const Evidence& evidence) {
  const Operand& output = evidence.failure().reference->output();
  const auto isComputedNan = [](const Array& values, Index at) {
    return std::isnan(values[at]) && !values.isPoisoned(at);
  };
  if (output.isRead() || output.sparsity || !holdsForAllBad(evidence, isComputedNan)) {
    return std::nullopt;
  }
  if (!evidence.passesWith(std::string(output.name) + "=0")) return std::nullopt;
  return "the old output is read although beta is 0";
}

}  // namespace gpuconform
