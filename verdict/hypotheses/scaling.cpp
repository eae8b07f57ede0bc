#include "gpuconform/verdict/hypotheses.h"

namespace gpuconform {
namespace {

bool fitsWith(const Evidence& evidence, double Sum::* factor, double (*replace)(double)) {
  bool predictsAnything = false;
  const auto model = [&](const Observation& seen) {
    Sum sum = seen.sum;
    sum.*factor = replace(sum.*factor);
    const long double predicted = exactValue(sum);
    // Zeros, or the old output left as it was, have too many other explanations.
    predictsAnything = predictsAnything || (predicted != 0 && predicted != sum.addend);
    return sum;
  };
  return evidence.fit(model, Reach::kBadElements) && predictsAnything;
}

double squared(double value) { return value * value; }

}  // namespace

Explanation alphaIgnored(const Evidence& evidence) {
  if (!fitsWith(evidence, &Sum::alpha, [](double) { return 1.0; })) return std::nullopt;
  return "alpha is ignored";
}

Explanation alphaAppliedTwice(const Evidence& evidence) {
  if (!fitsWith(evidence, &Sum::alpha, squared)) return std::nullopt;
  return "alpha is applied twice";
}

Explanation betaIgnored(const Evidence& evidence) {
  if (fitsWith(evidence, &Sum::beta, [](double) { return 0.0; }))
    return "beta is ignored: the old output is overwritten";
  if (fitsWith(evidence, &Sum::beta, [](double) { return 1.0; }))
    return "beta is ignored: the old output is added unscaled";
  return std::nullopt;
}

Explanation betaAppliedTwice(const Evidence& evidence) {
  if (!fitsWith(evidence, &Sum::beta, squared)) return std::nullopt;
  return "beta is applied twice";
}

}  // namespace gpuconform
