#include "src/engine/hunt/reduction.h"

#include "gpuconform/ops/variant_name.h"
#include "src/engine/shrink.h"

namespace gpuconform {
namespace {

Verdict verdictOn(Engine& engine, Subject subject, const Attempt& attempt, bool isToBeShown) {
  subject.manner = {.variant = attempt.variant,
                    .stresses = attempt.stresses,
                    .isWatched = isToBeShown,
                    .explainsFailures = isToBeShown};
  return engine.test(subject, attempt.anyCase).front();
}

}  // namespace

Failure smallestLike(const Failure& failure, Engine& engine, const Subject& subject, Deadline deadline) {
  // A failure to draw variants names none, and other cases would take away the state that a failure needs.
  const bool lacksVariant = subject.info.hasOptions && failure.attempt.variant.empty();
  if (lacksVariant || !failure.verdict.earlierCases.empty()) return failure;
  Attempt smallest = failure.attempt;
  bool isSmaller = false;
  bool isOutOfTime = false;
  const auto keepIfFailing = [&](const Attempt& attempt) {
    isOutOfTime = std::chrono::steady_clock::now() >= deadline;
    if (isOutOfTime) return false;
    const Verdict verdict = verdictOn(engine, subject, attempt, false);
    if (!failsAlike(failure.verdict, verdict)) return false;
    smallest = {attempt.anyCase, verdict.variant, attempt.stresses, failure.attempt.origin};
    return isSmaller = true;
  };
  const auto dropStressesAndOptions = [&] {
    for (const Stress stress : smallest.stresses.values())
      keepIfFailing({smallest.anyCase, smallest.variant, smallest.stresses.without({stress})});
    for (const auto& option : VariantName::parse(smallest.variant).options) {
      VariantName shorter = VariantName::parse(smallest.variant);
      std::erase(shorter.options, option);
      keepIfFailing({smallest.anyCase, shorter.text(), smallest.stresses});
    }
  };
  dropStressesAndOptions();
  shrink(
      smallest.anyCase, [&](const Case& each) { return keepIfFailing({each, smallest.variant, smallest.stresses}); },
      subject.info.traits.needs);
  dropStressesAndOptions();
  // A failure that never repeats would seem to need all that it has. But a hang is too slow to show again.
  if (!isSmaller && failure.isExplained && failure.verdict.status == Status::kTimeout)
    return {failure.attempt, failure.verdict, true, !isOutOfTime};

  // A race shows less often on a small case. Under load it gets many runs.
  for (const Stresses more : {Stresses{}, {Stress::kLoad}}) {
    smallest.stresses = smallest.stresses.with(more);
    Verdict verdict = verdictOn(engine, subject, smallest, true);
    if (failsAlike(failure.verdict, verdict)) return {smallest, std::move(verdict), true, !isOutOfTime};
  }
  return failure;
}

}  // namespace gpuconform
