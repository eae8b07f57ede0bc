#include <fmt/format.h>

#include <algorithm>

#include "src/diagnosis/hypotheses.h"
#include "src/oracle/sum/narrowing.h"
#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {
namespace {

double throughHalf(double value) {
  const double rounded = narrowed(value, kHalfFormat.bits, Rounding::kNearestEven, kHalfFormat.smallestNormal);
  return std::abs(rounded) > kHalfFormat.largest ? std::copysign(HUGE_VAL, value) : rounded;
}

std::string likeness(int bits) {
  if (bits == 8) return ", as bfloat16 does";
  if (bits == 11) return ", as TF32 and half do";
  return bits == 24 ? ": double through float" : "";
}

// TF32 is a format of factors only.
std::string likenessOfStorage(int bits) { return bits == 11 ? ", as half does" : likeness(bits); }

// How well it fits that both factors of every term, or x and y, first go through `convert`.
std::optional<double> fitOfConversion(const Evidence& evidence, const std::function<double(double)>& convert) {
  const auto model = [&](const Observation& seen) {
    Sum sum = seen.sum;
    for (Term& term : sum.terms) term = {convert(term.left), convert(term.right)};
    return sum;
  };
  return evidence.fit(model, Reach::kEverywhere);
}

// The rounding of a long sum has room for narrow inputs, so other faults can mimic them. A single product has none.
bool singleProductsRefute(const Evidence& evidence, const std::function<double(double)>& convert) {
  if (hasSources(evidence.anyCase())) return false;
  const auto trial = evidence.rerunWith("data=rounding bits=0");
  return trial && trial->judgement.values.size() > 0 && !fitOfConversion(Evidence(*trial, {}), convert);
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
  if (hasSources(evidence.anyCase())) return kText;
  const auto trial = evidence.rerunWith("data=small");
  return !trial || trial->judgement.status == Status::kPass ? Explanation(kText) : std::nullopt;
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
  const bool sumsAreLong = sumLengthOf(evidence.anyCase()) > 2000;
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

// Seen only where a sum has one rounding: the order of a longer one is unknown.
Explanation truncation(const Evidence& evidence) {
  if (hasSources(evidence.anyCase())) return std::nullopt;
  const auto trial = evidence.rerunWith("data=rounding bits=0 alpha=1 beta=0");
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

// It reads every bad element, as this cause says that no finite result is wrong.
Explanation infinityToNan(const Evidence& evidence) {
  const Judgement& judgement = evidence.failure().judgement;
  const Reference& reference = *evidence.failure().reference;
  const auto fits = [&](Index position) {
    if (!std::isnan(judgement.values[position]) || judgement.values.isPoisoned(position)) return false;
    return std::isinf(reference.expected()[position]) || reference.sumAt(position).mayBeNan;
  };
  if (!std::isinf(reference.expected()[*judgement.shown]) || !fits(*judgement.shown)) return std::nullopt;
  if (!std::ranges::all_of(judgement.isBad.from(0, judgement.isBad.size()), fits)) return std::nullopt;
  return "an infinity becomes NaN, as when it is also multiplied by a zero that fills up a tile";
}

namespace {

// Rounding to `bits` leaves small values as many as large ones. On one grid for all, as after a subtraction that
// cancels, they have fewer.
bool liesOnOneGrid(const std::set<double>& values, int bits) {
  constexpr std::size_t kFewestToTell = 4;
  const double largest = std::max(-*values.begin(), *values.rbegin());
  const std::vector<double> small(values.upper_bound(-largest / 8), values.lower_bound(largest / 8));
  return small.size() >= kFewestToTell &&
         std::ranges::all_of(small, [&](double value) { return significantBits(value) < bits - 1; });
}

// Each output is what a right sum gives in a narrower format. A narrow accumulator strays further.
Explanation roundingOfOutput(const Evidence& evidence) {
  constexpr int kBitsBeyondChance = 40;
  int bits = 0;
  std::set<double> distinct;
  for (const Observation& seen : evidence.observations()) {
    if (!std::isfinite(seen.actual) || seen.actual == seen.right) continue;
    bits = std::max(bits, significantBits(seen.actual));
    distinct.insert(seen.actual);
  }
  const int lostBits = formatOf(evidence.precision()).bits - bits;
  if (bits < 4 || lostBits * std::ssize(distinct) < kBitsBeyondChance || liesOnOneGrid(distinct, bits))
    return std::nullopt;

  const auto fits = [&](const std::function<double(long double)>& convert) {
    return std::ranges::all_of(evidence.observations(), [&](const Observation& seen) {
      if (!std::isfinite(seen.right)) return sameValue<long double>(seen.actual, seen.right);
      const long double rounding =
          evidence.roundingOf(seen.sum, seen.right) + ulpOf(evidence.precision(), static_cast<double>(seen.right));
      return convert(seen.right - rounding) <= seen.actual && seen.actual <= convert(seen.right + rounding);
    });
  };
  // Few values may all happen to end in zeros.
  for (int width = bits; width < std::min(bits + 4, bits + lostBits); ++width) {
    for (const Rounding rounding : {Rounding::kNearestEven, Rounding::kTowardZero}) {
      if (!fits([&](long double value) { return narrowed(value, width, rounding); })) continue;
      return fmt::format("the sums are right, but the output is {} to {} bits{}",
                         rounding == Rounding::kTowardZero ? "cut" : "rounded", width, likenessOfStorage(width));
    }
  }
  if (!fits([](long double value) { return throughHalf(static_cast<double>(value)); })) return std::nullopt;
  return "the sums are right, but the output is rounded to half precision: 11 bits, and at most 65,504";
}

}  // namespace

// A narrow accumulator gives the same on short sums: it hits a rounded sum of n terms once in about sqrt(n) times.
Explanation outputRounded(const Evidence& evidence) {
  constexpr double kBitsBeyondChance = 12;
  double bitsAgainstAccumulator = 0;
  for (const Observation& seen : evidence.observations()) {
    const Index terms = magnitudesOf(seen.sum).nonzero;
    if (terms > 2 && seen.actual != seen.right) bitsAgainstAccumulator += std::log2(terms) / 2;
  }
  return bitsAgainstAccumulator >= kBitsBeyondChance ? roundingOfOutput(evidence) : std::nullopt;
}

// A narrow accumulator shows in the outputs themselves: with alpha = 1 and beta = 0, none has more bits than it.
Explanation narrowAccumulator(const Evidence& evidence) {
  if (hasSources(evidence.anyCase()) || roundingOfOutput(evidence)) return std::nullopt;
  const auto trial = evidence.rerunWith("data=signed bits=0 alpha=1 beta=0");
  if (!trial || !trial->judgement.shown) return std::nullopt;
  const Array& values = trial->judgement.values;
  Indices positions = spreadPositions(values.size(), 32);
  std::erase_if(positions, [&](Index position) { return values.isPoisoned(position); });
  int bits = 0;
  int nonzero = 0;
  double finestStep = HUGE_VAL;
  for (const Index position : positions) {
    if (!std::isfinite(values[position])) return std::nullopt;
    bits = std::max(bits, significantBits(values[position]));
    if (values[position] == 0) continue;
    ++nonzero;
    finestStep = std::min(finestStep, lowestBit(values[position]));
  }
  if (bits < 4 || (formatOf(evidence.precision()).bits - bits) * nonzero < 40) return std::nullopt;
  const bool isWithinItsRounding = std::ranges::all_of(positions, [&](Index position) {
    const Sum sum = trial->reference->sumAt(position);
    const Magnitudes magnitudes = magnitudesOf(sum);
    const long double scale = std::abs(exactValue(sum)) + 2 * magnitudes.euclidean;
    return std::abs(values[position] - exactValue(sum)) <=
           std::ldexp(4 * std::sqrt(static_cast<long double>(magnitudes.nonzero + kExtraRoundings)) * scale, -bits);
  });
  const bool isJustOnAGrid = std::ranges::all_of(positions, [&](Index position) {
    return std::abs(values[position] - exactValue(trial->reference->sumAt(position))) <= finestStep;
  });
  // If the probe's output is just rounded, nothing shows that the sums are at fault.
  if (!isWithinItsRounding || isJustOnAGrid || roundingOfOutput(Evidence(*trial, {}))) return std::nullopt;
  return fmt::format("a narrow accumulator: sums keep {} bits{}", bits, likenessOfStorage(bits));
}

}  // namespace gpuconform
