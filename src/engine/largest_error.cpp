#include "src/engine/largest_error.h"

#include <algorithm>

namespace gpuconform {
namespace {

// What the pass rule divides the error of an element by. For a sum it is an estimate, where there is one.
double scaleAt(const Reference& reference, Index position, double actual) {
  const double size = std::abs(reference.expected()[position]);
  if (partOf<SumOp>(reference.anyCase()) == nullptr) {
    return ulpOf(reference.precision(), std::max(size, std::abs(actual)));
  }
  const bool isExact = termsOf(reference.anyCase()) == Terms::kExact;
  const double norm = reference.scales(isExact ? Norm::kAbsolute : Norm::kEuclidean)[position];
  if (norm > 0) return isExact ? std::max(size, norm) : size + 2 * norm;
  const auto absolute = static_cast<double>(magnitudesOf(reference.sumAt(position)).absolute);
  return absolute > 0 ? absolute : 1;
}

double errorAt(const Reference& reference, const Array& values, Index position) {
  const double actual = values[position];
  if (sameValue(actual, reference.expected()[position]) && !values.isPoisoned(position)) return 0;
  const double distance = std::abs(actual - reference.expected()[position]);
  return std::isfinite(distance) ? distance / scaleAt(reference, position, actual) : HUGE_VAL;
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

}  // namespace gpuconform
