#include "src/engine/check.h"

#include "src/engine/engine.h"
#include "src/engine/recording.h"
#include "src/inputs/inputs.h"
#include "src/inputs/source.h"

namespace gpuconform {

Verdict checkResult(const Case& anyCase, std::vector<Array> operands, const Array& actual, const Tolerances& tolerances,
                    const Traits& traits, const std::function<void(const Reference&, const Judgement&)>& inspect) {
  Verdict verdict = blankVerdict(anyCase);
  verdict.subject = "check";
  verdict.traits = traits;
  const Standard standard{tolerances.lookup(verdict.op, verdict.precision, verdict.subject), traits};
  if (const auto why = whyNotJudged(anyCase, standard)) {
    verdict.status = Status::kSkipped;
    verdict.reason = *why;
    return verdict;
  }
  Operand specification = outputOf(operandsOf(anyCase));
  specification.source.clear();  // that is the old output; a literal there must not let one value pass for all
  const Array output = asOperand(actual, specification);
  // Nobody knows what the other triangle held before.
  if (specification.fill && specification.fill != Fill::kFull) applyFill(output, *specification.fill);

  const auto reference = makeReference(anyCase, std::move(operands));
  const Trial trial{reference, judge(*reference, output, standard)};
  if (inspect) inspect(*reference, trial.judgement);
  verdict.hash = fingerprint(output);
  recordJudgement(*reference, trial.judgement, verdict);
  if (verdict.status == Status::kFail && !verdict.cause) verdict.cause = diagnose(trial, {});
  return verdict;
}

void skipIfEmpty(const Case& anyCase, Verdict& verdict) {
  if (outputOf(operandsOf(anyCase)).layout.count() > 0) return;
  verdict.status = Status::kSkipped;
  verdict.reason = "the result has no elements, so nothing was checked";
}

}  // namespace gpuconform
