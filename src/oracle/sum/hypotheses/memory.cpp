#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/diagnosis/hypotheses.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"

namespace gpuconform {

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

Explanation neverWrittenNorPadding(const Evidence& evidence) {
  const Explanation explanation = neverWritten(evidence);
  return explanation && !readsPadding(evidence) && !readsOldOutput(evidence) ? explanation : std::nullopt;
}

Explanation readsOldOutput(const Evidence& evidence) {
  const Operand& output = evidence.failure().reference->output();
  const auto isComputedNan = [](const Array& values, Index at) {
    return std::isnan(values[at]) && !(values.isPoisoned(at) && formatOf(values.precision()).hasSparePoison());
  };
  if (output.isRead() || output.sparsity || !evidence.holdsForAllBad(isComputedNan)) {
    return std::nullopt;
  }
  if (!evidence.passesWith(std::string(output.name) + "=0")) return std::nullopt;
  return "the old output is read although beta is 0";
}

}  // namespace gpuconform
