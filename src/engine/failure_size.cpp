#include "src/engine/failure_size.h"

#include <algorithm>

namespace gpuconform {
namespace {

double errorAt(const Reference& reference, const Array& values, Index position) {
  const double actual = values[position];
  if (sameValue(actual, reference.expected()[position]) && !values.isPoisoned(position)) return 0;
  const double distance = std::abs(actual - reference.expected()[position]);
  return std::isfinite(distance) ? distance / reference.errorScaleAt(position, actual) : HUGE_VAL;
}

}  // namespace

// The rule stops soon after its first failure, so the error that it reports may be that of a small fault, in front of
// a gross one.
double largestErrorOf(const Trial& failure) {
  const Judgement& judgement = failure.judgement;
  if (!judgement.error || !(*judgement.error > judgement.threshold.value_or(0))) return HUGE_VAL;
  double largest = *judgement.error;
  for (Indices batch = judgement.isBad.from(0, kBlockSize); !batch.empty();
       batch = judgement.isBad.from(batch.back() + 1, kBlockSize)) {
    for (const Index position : batch)
      largest = std::max(largest, errorAt(*failure.reference, judgement.values, position));
  }
  return largest;
}

bool staysWithin(Arithmetic other, const Trial& failure, Standard standard) {
  const Judgement& judgement = failure.judgement;
  standard.traits.arithmetic = other;
  const bool hasValues = judgement.values.size() == failure.reference->expected().size();
  if (!hasValues || !(judgement.shown || judgement.cause)) return false;
  return failure.classesMet[other].get([&] {
    return whyNotJudged(failure.reference->anyCase(), standard) ||
           !wouldFail(*failure.reference, judgement.values, standard);
  });
}

}  // namespace gpuconform
