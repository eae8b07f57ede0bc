#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"
#include "src/oracle/sum/narrowing.h"
#include "src/oracle/sum/sum_bounds.h"
#include "src/support/spread.h"

namespace gpuconform {
namespace {

// TF32 is a format of factors only.
std::string likenessOfStorage(int bits) { return bits == kHalfFormat.bits ? ", as half does" : likeness(bits); }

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
  const int lostBits = formatOf(evidence.outputType()).bits - bits;
  if (bits < 4 || lostBits * std::ssize(distinct) < kBitsBeyondChance || liesOnOneGrid(distinct, bits))
    return std::nullopt;

  const auto fits = [&](const std::function<double(long double)>& convert) {
    return std::ranges::all_of(evidence.observations(), [&](const Observation& seen) {
      if (!std::isfinite(seen.right)) return sameValue<long double>(seen.actual, seen.right);
      const long double rounding =
          roundingOf(sumOf(seen), seen.right, evidence) + ulpOf(evidence.outputType(), static_cast<double>(seen.right));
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

// Seen only where a sum has one rounding: the order of a longer one is unknown.
Explanation truncation(const Evidence& evidence) {
  if (hasSources(evidence.anyCase()) || !isWide(evidence.precision())) return std::nullopt;
  const auto trial = evidence.rerunWith("data=rounding bits=0 alpha=1 beta=0");
  if (!trial || !trial->judgement.shown) return std::nullopt;
  const int bits = formatOf(evidence.outputType()).bits;
  Index roundedDown = 0;
  for (const Index position : spreadPositions(trial->judgement.values.size(), 128)) {
    const Sum sum = sumsOf(*trial).sumAt(position);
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
    const Magnitudes magnitudes = magnitudesOf(sumOf(seen));
    const long double bound = std::ldexp(magnitudes.absolute * (magnitudes.nonzero + kExtraRoundings), 2 - bits);
    return !std::isfinite(seen.right) || std::abs(seen.actual - seen.right) <= bound;
  });
  if (roundedDown < 8 || !isSmall) return std::nullopt;
  return "results are truncated, not rounded to nearest";
}

// A narrow accumulator gives the same on short sums: it hits a rounded sum of n terms once in about sqrt(n) times.
Explanation outputRounded(const Evidence& evidence) {
  constexpr double kBitsBeyondChance = 12;
  double bitsAgainstAccumulator = 0;
  for (const Observation& seen : evidence.observations()) {
    const Index terms = magnitudesOf(sumOf(seen)).nonzero;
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
  if (bits < 4 || (formatOf(evidence.outputType()).bits - bits) * nonzero < 40) return std::nullopt;
  const bool isWithinItsRounding = std::ranges::all_of(positions, [&](Index position) {
    const Sum sum = sumsOf(*trial).sumAt(position);
    const Magnitudes magnitudes = magnitudesOf(sum);
    const long double scale = errorScale(exactValue(sum), magnitudes.euclidean);
    return std::abs(values[position] - exactValue(sum)) <=
           std::ldexp(4 * std::sqrt(static_cast<long double>(magnitudes.nonzero + kExtraRoundings)) * scale, -bits);
  });
  const bool isJustOnAGrid = std::ranges::all_of(positions, [&](Index position) {
    return std::abs(values[position] - exactValue(sumsOf(*trial).sumAt(position))) <= finestStep;
  });
  // If the probe's output is just rounded, nothing shows that the sums are at fault.
  if (!isWithinItsRounding || isJustOnAGrid || roundingOfOutput(Evidence(*trial, {}))) return std::nullopt;
  return fmt::format("a narrow accumulator: sums keep {} bits{}", bits, likenessOfStorage(bits));
}

}  // namespace gpuconform
