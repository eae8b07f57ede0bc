#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"

namespace gpuconform {
namespace {

// At alpha = 0.5, terms that are added twice look like an ignored alpha. But they are as far off at alpha = 1.
bool isOffByTheSameRatio(const Evidence& evidence, double Sum::* factor, double ratio, std::string_view settings) {
  const auto trial = evidence.rerunWith(settings);
  const auto model = [&](const Observation& seen) {
    Sum sum = sumOf(seen);
    sum.*factor *= ratio;
    return sum;
  };
  return trial && trial->judgement.shown && fitOf(Evidence(*trial, {}), model, Reach::kBadElements);
}

// `harmless` sets the factor to a value that `replace` leaves as it is.
bool fitsWith(const Evidence& evidence, double Sum::* factor, double (*replace)(double), std::string_view harmless) {
  bool predictsAnything = false;
  const auto model = [&](const Observation& seen) {
    Sum sum = sumOf(seen);
    sum.*factor = replace(sum.*factor);
    const long double predicted = exactValue(sum);
    // Zeros, or the old output left as it was, have too many other explanations.
    predictsAnything = predictsAnything || (predicted != 0 && predicted != sum.addend);
    return sum;
  };
  if (!fitOf(evidence, model, Reach::kBadElements) || !predictsAnything) return false;
  const double given = sumOf(evidence.observations().front()).*factor;
  const double ratio = replace(given) / given;
  return ratio == 0 || !isOffByTheSameRatio(evidence, factor, ratio, harmless);  // at beta = 0 a probe is blind
}

double squared(double value) { return value * value; }

}  // namespace

Explanation alphaIgnored(const Evidence& evidence) {
  if (!fitsWith(evidence, &Sum::alpha, [](double) { return 1.0; }, "alpha=1")) return std::nullopt;
  return "alpha is ignored";
}

Explanation alphaAppliedTwice(const Evidence& evidence) {
  if (!fitsWith(evidence, &Sum::alpha, squared, "alpha=1")) return std::nullopt;
  return "alpha is applied twice";
}

Explanation betaIgnored(const Evidence& evidence) {
  if (fitsWith(evidence, &Sum::beta, [](double) { return 0.0; }, "beta=0"))
    return "beta is ignored: the old output is overwritten";
  if (fitsWith(evidence, &Sum::beta, [](double) { return 1.0; }, "beta=1"))
    return "beta is ignored: the old output is added unscaled";
  return std::nullopt;
}

Explanation betaAppliedTwice(const Evidence& evidence) {
  if (!fitsWith(evidence, &Sum::beta, squared, "beta=1")) return std::nullopt;
  return "beta is applied twice";
}

}  // namespace gpuconform
