#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/verdict/hypotheses.h"
#include "gpuconform/verdict/sum_bounds.h"

namespace gpuconform {
namespace {

enum class Rounding : std::uint8_t { kNearestEven, kNearestAway, kTowardZero };

template <class Real>
double narrowed(Real value, int bits, Rounding rounding) {
  if (value == 0 || !std::isfinite(value)) return static_cast<double>(value);
  const int shift = bits - 1 - std::ilogb(value);
  const Real scaled = std::ldexp(value, shift);
  const Real nearest = rounding == Rounding::kNearestEven ? std::nearbyint(scaled) : std::round(scaled);
  return static_cast<double>(std::ldexp(rounding == Rounding::kTowardZero ? std::trunc(scaled) : nearest, -shift));
}

double throughHalf(double value) {
  if (std::abs(value) >= 65520) return std::copysign(HUGE_VAL, value);
  return std::abs(value) < 0x1p-14 ? std::nearbyint(value * 0x1p24) * 0x1p-24
                                   : narrowed(value, 11, Rounding::kNearestEven);
}

std::string likeness(int bits) {
  if (bits == 8) return ", as bfloat16 does";
  if (bits == 11) return ", as TF32 and half do";
  return bits == 24 ? ": double through float" : "";
}

// How well it fits that both factors of every term, or x and y, first go through `convert`.
std::optional<double> fitOfConversion(const Evidence& evidence, const std::function<double(double)>& convert) {
  const auto model = [&](const Observation& seen) {
    Sum sum = seen.sum;
    for (Term& term : sum.terms) term = {convert(term.left), convert(term.right)};
    return sum;
  };
  return evidence.fit(model, Reach::kEverywhere);
}

bool divisionFits(const Evidence& evidence, Precision precision, const std::function<double(double)>& convert) {
  const Rule rule = partOf<DivisionOp>(evidence.anyCase())->rule;
  return evidence.fitsAll([&](const Observation& seen, double x, double y) {
    const auto result = [&](bool fused) {
      return convert(seen.trial->reference->divide({precision, rule, fused}, {convert(x), convert(y)}));
    };
    return isIdentical(result(false), seen.actual) || isIdentical(result(true), seen.actual);
  });
}

}  // namespace

Explanation flushToZero(const Evidence& evidence) {
  constexpr const char* kText = "subnormals are flushed to zero";
  const double smallestNormal = formatOf(evidence.precision()).smallestNormal;
  const auto flushed = [&](double value) {
    return std::abs(value) < smallestNormal ? std::copysign(0.0, value) : value;
  };
  if (evidence.isOfDivision())
    return divisionFits(evidence, evidence.precision(), flushed) ? Explanation(kText) : std::nullopt;
  const auto flushedProducts = [&](const Observation& seen) {
    Sum sum = seen.sum;
    std::erase_if(sum.terms, [&](const Term& term) { return flushed(term.left * term.right) == 0; });
    sum.addend = flushed(sum.addend);
    return sum;
  };
  const bool fits = fitOfConversion(evidence, flushed) || evidence.fit(flushedProducts, Reach::kEverywhere);
  if (!fits) return std::nullopt;
  // Code that drops all small values loses the subnormal ones too.
  Case small = evidence.anyCase();
  applySettings(small, "data=small");
  const auto trial = evidence.rerun(small);
  return !trial || hasSources(small) || trial->judgement.status == Status::kPass ? Explanation(kText) : std::nullopt;
}

Explanation inputsRounded(const Evidence& evidence) {
  if (evidence.isOfDivision()) {
    const auto toFloat = [](double value) { return roundTo(Precision::kFloat, value); };
    if (evidence.precision() == Precision::kFloat || !divisionFits(evidence, Precision::kFloat, toFloat))
      return std::nullopt;
    return "inputs rounded to 24 bits" + likeness(24);
  }
  Explanation best;
  double bestFit = 0;
  const auto consider = [&](const std::function<double(double)>& convert, const std::string& text) {
    const double fit = fitOfConversion(evidence, convert).value_or(0);
    if (fit > bestFit + 1) std::tie(bestFit, best) = std::tie(fit, text);
  };
  // On long sums no width is ruled out quickly, so only those of real formats are tried.
  const bool triesAll = sumLengthOf(evidence.anyCase()) <= 2000;
  for (int bits = 3; bits < formatOf(evidence.precision()).bits; ++bits) {
    if (!triesAll && likeness(bits).empty()) continue;
    for (const Rounding rounding : {Rounding::kNearestEven, Rounding::kNearestAway, Rounding::kTowardZero}) {
      consider([&](double value) { return narrowed(value, bits, rounding); },
               fmt::format("inputs {} to {} bits{}", rounding == Rounding::kTowardZero ? "cut" : "rounded", bits,
                           likeness(bits)));
    }
  }
  consider(throughHalf, "inputs rounded to half precision: 11 bits, and at most 65,504");
  return best;
}

// Seen only where a sum has one rounding: the order of a longer one is unknown.
Explanation truncation(const Evidence& evidence) {
  Case probe = evidence.anyCase();
  if (hasSources(probe)) return std::nullopt;
  applySettings(probe, "data=rounding bits=0 alpha=1 beta=0");
  const auto trial = evidence.rerun(probe);
  if (!trial || !trial->judgement.shown) return std::nullopt;
  const int bits = formatOf(evidence.precision()).bits;
  Index roundedDown = 0;
  for (const Index position : spreadPositions(trial->judgement.values.size(), 128)) {
    const Sum sum = trial->reference->sumAt(position);
    const double actual = trial->judgement.values[position];
    if (magnitudesOf(sum).nonzero != 1 || trial->judgement.values.isPoisoned(position)) continue;
    const double nearest = trial->reference->expected()[position];
    if (actual != nearest && actual != narrowed(exactValue(sum), bits, Rounding::kTowardZero)) return std::nullopt;
    // The exact value has 64 bits, so it can hide a product that lies just below a double.
    if (actual == nearest && std::abs(nearest) > std::abs(exactValue(sum))) return std::nullopt;
    roundedDown += actual != nearest ? 1 : 0;
  }
  // Truncation loses at most an ulp per step, so it cannot explain a larger failure.
  const bool isSmall = std::ranges::all_of(evidence.observations(), [&](const Observation& seen) {
    const Magnitudes magnitudes = magnitudesOf(seen.sum);
    const long double bound = std::ldexp(magnitudes.absolute * (magnitudes.nonzero + kExtraRoundings), 2 - bits);
    return !std::isfinite(seen.right) || std::abs(seen.actual - seen.right) <= bound;
  });
  if (roundedDown < 8 || !isSmall) return std::nullopt;
  return "results are truncated, not rounded to nearest";
}

// A narrow accumulator shows in the outputs themselves: with alpha = 1 and beta = 0, none has more bits than it.
Explanation narrowAccumulator(const Evidence& evidence) {
  Case probe = evidence.anyCase();
  if (hasSources(probe)) return std::nullopt;
  applySettings(probe, "data=signed bits=0 alpha=1 beta=0");
  const auto trial = evidence.rerun(probe);
  if (!trial || !trial->judgement.shown) return std::nullopt;
  const Array& values = trial->judgement.values;
  Indices positions = spreadPositions(values.size(), 32);
  std::erase_if(positions, [&](Index position) { return values.isPoisoned(position); });
  int bits = 0;
  int nonzero = 0;
  for (const Index position : positions) {
    if (!std::isfinite(values[position])) return std::nullopt;
    bits = std::max(bits, significantBits(values[position]));
    nonzero += values[position] != 0 ? 1 : 0;
  }
  if (bits < 4 || (formatOf(evidence.precision()).bits - bits) * nonzero < 40) return std::nullopt;
  const bool isWithinItsRounding = std::ranges::all_of(positions, [&](Index position) {
    const Sum sum = trial->reference->sumAt(position);
    const Magnitudes magnitudes = magnitudesOf(sum);
    const long double scale = std::abs(exactValue(sum)) + 2 * magnitudes.euclidean;
    return std::abs(values[position] - exactValue(sum)) <=
           std::ldexp(4 * std::sqrt(static_cast<long double>(magnitudes.nonzero + kExtraRoundings)) * scale, -bits);
  });
  if (!isWithinItsRounding) return std::nullopt;
  return fmt::format("a narrow accumulator: sums keep {} bits{}", bits, bits == 11 ? ", as half does" : likeness(bits));
}

}  // namespace gpuconform
