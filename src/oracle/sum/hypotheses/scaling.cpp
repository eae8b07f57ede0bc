#include <fmt/format.h>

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

bool fitsChange(const Evidence& evidence, const std::function<void(Sum&)>& change) {
  bool predictsAnything = false;
  const auto model = [&](const Observation& seen) {
    Sum sum = sumOf(seen);
    change(sum);
    const long double predicted = exactValue(sum);
    // Zeros, or the old output left as it was, have too many other explanations.
    predictsAnything = predictsAnything || (predicted != 0 && predicted != sum.addend);
    return sum;
  };
  return fitOf(evidence, model, Reach::kBadElements) && predictsAnything;
}

// `harmless` sets the factor to a value that `replace` leaves as it is.
bool fitsWith(const Evidence& evidence, double Sum::* factor, double (*replace)(double), std::string_view harmless) {
  if (!fitsChange(evidence, [&](Sum& sum) { sum.*factor = replace(sum.*factor); })) return false;
  const double given = sumOf(evidence.observations().front()).*factor;
  const double ratio = replace(given) / given;
  return ratio == 0 || !isOffByTheSameRatio(evidence, factor, ratio, harmless);  // at beta = 0 a probe is blind
}

// Only where both factors matter, or a fault of one would fit as well.
bool fitsWithoutFactors(const Evidence& evidence, double beta) {
  const SumOp& op = *partOf<SumOp>(evidence.anyCase());
  if (op.alpha == 1 || op.beta == 0 || op.beta == beta) return false;
  if (!fitsChange(evidence, [&](Sum& sum) { std::tie(sum.alpha, sum.beta) = std::pair(1, beta); })) return false;
  // At alpha = beta = -1, a wrong sign fits too. But that stays wrong with the factors that the code seems to use.
  const auto trial = evidence.rerunWith(fmt::format("alpha=1 beta={}", beta));
  return !trial || !failsTheRun(trial->judgement.status);
}

double squared(double value) { return value * value; }

}  // namespace

Explanation alphaIgnored(const Evidence& evidence) {
  if (fitsWith(evidence, &Sum::alpha, [](double) { return 1.0; }, "alpha=1")) return "alpha is ignored";
  if (fitsWithoutFactors(evidence, 0)) return "alpha and beta are ignored: the old output is overwritten";
  if (fitsWithoutFactors(evidence, 1)) return "alpha and beta are ignored: the old output is added unscaled";
  return std::nullopt;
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
