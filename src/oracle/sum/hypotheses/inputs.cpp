#include <fmt/format.h>

#include <algorithm>

#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"
#include "src/oracle/sum/narrowing.h"

namespace gpuconform {
namespace {

// How well it fits that both factors of every term first go through `convert`.
std::optional<double> fitOfConversion(const Evidence& evidence, const std::function<double(double)>& convert) {
  const auto model = [&](const Observation& seen) {
    Sum sum = sumOf(seen);
    for (Term& term : sum.terms) term = {convert(term.left), convert(term.right)};
    return sum;
  };
  return fitOf(evidence, model, Reach::kEverywhere);
}

// The rounding of a long sum has room for narrow inputs, so other faults can mimic them. A single product has none.
bool singleProductsRefute(const Evidence& evidence, const std::function<double(double)>& convert) {
  if (hasSources(evidence.anyCase())) return false;
  const auto trial = evidence.rerunWith("data=rounding bits=0");
  return trial && trial->judgement.values.size() > 0 && !fitOfConversion(Evidence(*trial, {}), convert);
}

}  // namespace

Explanation flushToZero(const Evidence& evidence) {
  constexpr const char* kText = "subnormals are flushed to zero";
  const auto flushed = [&](double value) { return flushedToZero(evidence.precision(), value); };
  const auto flushedProducts = [&](const Observation& seen) {
    Sum sum = sumOf(seen);
    std::erase_if(sum.terms, [&](const Term& term) { return flushed(term.left * term.right) == 0; });
    sum.addend = flushed(sum.addend);
    return sum;
  };
  const auto flushedResult = [&](const Sum&, double value) {
    return flushedToZero(evidence.outputType(), activated(activationOf(evidence.anyCase()), value));
  };
  const bool fits = fitOfConversion(evidence, flushed) || fitOf(evidence, flushedProducts, Reach::kEverywhere) ||
                    fitOf(evidence, sumOf, Reach::kEverywhere, 1, flushedResult);
  if (!fits) return std::nullopt;
  // Code that drops all small values loses the subnormal ones too.
  if (hasSources(evidence.anyCase()) || !isWide(evidence.precision())) return kText;
  const auto trial = evidence.rerunWith("data=small");
  return !trial || trial->judgement.status == Status::kPass ? Explanation(kText) : std::nullopt;
}

Explanation inputsRounded(const Evidence& evidence) {
  Explanation best;
  double bestFit = 0;
  constexpr Index kLongestToTryEveryWidth = 2000;
  const bool sumsAreLong = sumLengthOf(evidence.anyCase()) > kLongestToTryEveryWidth;
  const auto consider = [&](const std::function<double(double)>& convert, const std::string& text) {
    const double fit = fitOfConversion(evidence, convert).value_or(0);
    if (fit <= bestFit + 1 || (sumsAreLong && singleProductsRefute(evidence, convert))) return;
    std::tie(bestFit, best) = std::tie(fit, text);
  };
  for (int bits = 3; bits < formatOf(evidence.precision()).bits; ++bits) {
    // On long sums no width is ruled out quickly, so only those of real formats are tried.
    if (sumsAreLong && likeness(bits).empty()) continue;
    for (const Rounding rounding : {Rounding::kNearestEven, Rounding::kNearestAway, Rounding::kTowardZero}) {
      consider([&](double value) { return narrowed(value, bits, rounding); },
               fmt::format("inputs {} to {} bits{}", rounding == Rounding::kTowardZero ? "cut" : "rounded", bits,
                           likeness(bits)));
    }
  }
  consider(throughHalf, "inputs rounded to half precision: 11 bits, and at most 65,504");
  return best;
}

// It reads every bad element, as this cause says that no finite result is wrong.
Explanation infinityToNan(const Evidence& evidence) {
  const Judgement& judgement = evidence.failure().judgement;
  const SumReference& reference = sumsOf(evidence.failure());
  const auto fits = [&](Index position) {
    if (!std::isnan(judgement.values[position]) || judgement.values.isPoisoned(position)) return false;
    return std::isinf(reference.expected()[position]) || reference.sumAt(position).mayBeNan;
  };
  if (!std::isinf(reference.expected()[*judgement.shown]) || !fits(*judgement.shown)) return std::nullopt;
  if (!std::ranges::all_of(judgement.isBad.from(0, judgement.isBad.size()), fits)) return std::nullopt;
  return "an infinity becomes NaN, as when it is also multiplied by a zero that fills up a tile";
}

}  // namespace gpuconform
