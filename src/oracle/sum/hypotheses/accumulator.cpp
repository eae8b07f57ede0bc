// Faults in what holds the sum of narrow inputs.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reference/narrow_order.h"
#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"
#include "src/support/blocks.h"

namespace gpuconform {
namespace {

// What is rounded to a narrow type, where a sum is added up one part after another.
enum class Rounds : std::uint8_t { kTotal, kParts, kBoth };

struct NarrowSteps {
  Precision type;
  Rounds rounds;
  bool scalesEachPart;  // and starts from the addends

  [[nodiscard]] double valueOf(const Sum& sum, Index termsEach) const {
    const auto step = [&](Rounds unless, double value) {
      return roundTo(rounds == unless ? Precision::kFloat : type, value);
    };
    double total = scalesEachPart ? sum.beta * sum.addend + sum.bias : 0;
    for (Index first = 0; first < std::ssize(sum.terms); first += termsEach) {
      double part = 0;
      for (Index i = first; i < std::min(first + termsEach, std::ssize(sum.terms)); ++i)
        part += sum.terms[i].left * sum.terms[i].right;
      part *= scalesEachPart ? sum.alpha : 1;
      total = step(Rounds::kParts, total + (rounds == Rounds::kTotal ? part : roundTo(type, part)));
    }
    return scalesEachPart ? total : static_cast<double>(exactValue(sum.withProductsAddingUpTo(total)));
  }
};

// The subject's own order within a part tips a rounding now and then, so a few elements may differ.
bool predicts(const Evidence& evidence, const std::function<double(const Sum&)>& model) {
  Index missesLeft = std::ssize(evidence.observations()) / 8;
  Index explained = 0;
  for (const Observation& seen : evidence.observations()) {
    const bool isHit = sameValue(storedFor(evidence, model(sumOf(seen))), seen.actual);
    if (!isHit && --missesLeft < 0) return false;
  }
  Index toExplain = 0;
  for (const Observation& seen : evidence.observations()) {
    if (isAsCorrectCodeGives(evidence, seen)) continue;
    ++toExplain;
    explained += sameValue(storedFor(evidence, model(sumOf(seen))), seen.actual) ? 1 : 0;
  }
  return explained >= kFewestToExplain && 4 * explained >= 3 * toExplain;
}

// `termsEach` gives the length of the parts for that of a sum.
bool fitsParts(const Evidence& evidence, Precision type, std::initializer_list<Rounds> ways,
               const std::function<Index(Index)>& termsEach) {
  return std::ranges::any_of(ways, [&](Rounds rounds) {
    return std::ranges::any_of(std::array{false, true}, [&](bool scalesEachPart) {
      const NarrowSteps steps{type, rounds, scalesEachPart};
      return predicts(evidence, [&](const Sum& sum) { return steps.valueOf(sum, termsEach(std::ssize(sum.terms))); });
    });
  });
}

// Shorter sums give the same under several of these faults.
bool hasLongSums(const Evidence& evidence, Index shortest) {
  return !isWide(evidence.precision()) && std::ranges::any_of(evidence.observations(), [&](const Observation& seen) {
    return magnitudesOf(sumOf(seen)).nonzero >= shortest;
  });
}

// Single products are right, and so are small sums of all the terms; but a small value is lost beside a large one.
bool losesBitsOfLargeSumsOnly(const Evidence& evidence) {
  const auto passesOn = [&](const char* data) { return evidence.passesWith(fmt::format("alpha=1 beta=0 {}", data)); };
  if (hasSources(evidence.anyCase())) return false;
  const auto cancelling = evidence.rerunWith("alpha=1 beta=0 data=cancel bits=0");
  if (!cancelling || cancelling->judgement.status != Status::kFail || !cancelling->judgement.shown) return false;
  // Where padding keeps the terms from cancelling, a wrong rounding of the output fails too, but only by one step.
  const double expected = cancelling->reference->expected()[*cancelling->judgement.shown];
  const double error = std::abs(cancelling->judgement.values[*cancelling->judgement.shown] - expected);
  return error > ulpOf(evidence.outputType(), expected) && passesOn("data=spike_a bits=3") &&
         passesOn("data=rounding bits=0");
}

bool keepsBitsOfShortSums(const Evidence& evidence) {
  const Index length = tensorCoreOf(evidence.precision()).promotesAfter;
  return isFp8(evidence.precision()) &&
         evidence.passesWith(fmt::format("k={} alpha=1 beta=0 data=cancel bits=0", length));
}

// How many roundings of the running sum to the output's type it would take to err as the witness does.
double roundingsBehindError(const Evidence& evidence) {
  constexpr double kRmsOfARounding = 0.42;
  double squares = 0;
  double count = 0;
  for (const Observation& seen : evidence.observations()) {
    const long double size = std::max(magnitudesOf(sumOf(seen)).euclidean, std::abs(seen.right));
    const long double error = (seen.actual - seen.right) / size;
    if (seen.trial != evidence.observations().front().trial || !std::isfinite(error)) continue;
    squares += static_cast<double>(error * error);
    count += 1;
  }
  return 2 * squares / count / std::pow(kRmsOfARounding * formatOf(evidence.outputType()).roundoff, 2);
}

// Where the order of the sum is unknown, and no model fits. Nothing unless the sum is long enough to tell.
std::optional<double> roundingsInUnknownOrder(const Evidence& evidence) {
  constexpr Index kShortest = 512;
  if (!hasNarrowOutput(evidence) || !hasLongSums(evidence, kShortest)) return std::nullopt;
  if (keepsBitsOfShortSums(evidence) || !losesBitsOfLargeSumsOnly(evidence)) return std::nullopt;
  return roundingsBehindError(evidence);
}

constexpr const char* kNoPromotion =
    "FP8 sums stay in the tensor core's 14 bits: they are not promoted to float every 128 terms";

}  // namespace

Explanation accumulatorOfNarrowType(const Evidence& evidence) {
  constexpr Index kShortest = 8;
  if (!hasLongSums(evidence, kShortest)) return std::nullopt;
  const bool isInteger = formatOf(evidence.precision()).isInteger();
  for (const Precision type : {isInteger ? Precision::kFloat : Precision::kHalf, Precision::kBfloat16}) {
    for (const Index atOnce : {1, 2, 4, 8, 16}) {
      if (fitsParts(evidence, type, {Rounds::kTotal, Rounds::kBoth}, [=](Index) { return atOnce; }))
        return fmt::format("a narrow accumulator: sums are kept in {}", nameOf(type));
    }
  }
  return std::nullopt;
}

Explanation partialsInOutputType(const Evidence& evidence) {
  constexpr Index kShortest = 8;
  if (!hasNarrowOutput(evidence) || !hasLongSums(evidence, kShortest)) return std::nullopt;
  const Precision type = evidence.outputType();
  const auto fits = [&](const std::function<Index(Index)>& termsEach) {
    return termsEach(sumLengthOf(evidence.anyCase())) < sumLengthOf(evidence.anyCase()) &&
           fitsParts(evidence, type, {Rounds::kTotal, Rounds::kParts, Rounds::kBoth}, termsEach);
  };
  for (const Index splits : {2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64}) {
    const auto inTiles = [&](Index tile) {
      return fits([=](Index length) { return std::max(partsOf(length, splits * tile) * tile, tile); });
    };
    if (std::ranges::any_of(std::array{1, 16, 32, 64}, inTiles) ||
        fits([=](Index length) { return std::max<Index>(length / splits, 1); }))
      return fmt::format("partial sums are rounded to the output type: the sum is split in {}, each in {}", splits,
                         nameOf(type));
  }
  for (Index termsEach = 32; termsEach < sumLengthOf(evidence.anyCase()); termsEach *= 2) {
    if (fits([=](Index) { return termsEach; }))
      return fmt::format("partial sums are rounded to the output type: to {}, every {} terms", nameOf(type), termsEach);
  }
  return std::nullopt;
}

Explanation noPromotion(const Evidence& evidence) {
  if (!isFp8(evidence.precision())) return std::nullopt;
  TensorCore core = tensorCoreOf(evidence.precision());
  core.promotesAfter = TensorCore::kNever;
  return predicts(evidence, [&](const Sum& sum) { return sumOnTensorCore(sum, core); }) ? Explanation(kNoPromotion)
                                                                                        : std::nullopt;
}

Explanation noPromotionInAnyOrder(const Evidence& evidence) {
  return keepsBitsOfShortSums(evidence) && losesBitsOfLargeSumsOnly(evidence) ? Explanation(kNoPromotion)
                                                                              : std::nullopt;
}

Explanation narrowAccumulatorInAnyOrder(const Evidence& evidence) {
  constexpr double kMoreThanSplitsMake = 64;
  if (!(roundingsInUnknownOrder(evidence) > kMoreThanSplitsMake)) return std::nullopt;
  return "a narrow accumulator: large sums lose their low bits at every step";
}

Explanation partialsInAnyOrder(const Evidence& evidence) {
  constexpr double kFewerThanAnAccumulatorMakes = 16;
  const std::optional<double> roundings = roundingsInUnknownOrder(evidence);
  if (!roundings || !(*roundings < kFewerThanAnAccumulatorMakes)) return std::nullopt;
  return "partial sums are rounded to the output type: large sums lose their low bits, at a few steps only";
}

// It reads the failure alone, as the witness is far from overflow.
Explanation intermediateOverflow(const Evidence& evidence) {
  if (isWide(evidence.precision())) return std::nullopt;
  const auto holdsForAllBad = [&](const std::function<bool(const Observation&)>& holds) {
    const auto isOfFailure = [&](const Observation& seen) { return seen.trial == &evidence.failure() && seen.isBad; };
    const auto& all = evidence.observations();
    const auto count =
        std::ranges::count_if(all, [&](const Observation& seen) { return isOfFailure(seen) && holds(seen); });
    return count > 0 && count == std::ranges::count_if(all, isOfFailure);
  };
  if (formatOf(evidence.precision()).isInteger()) {
    const auto wraps = [](const Observation& seen) {
      return seen.actual != 0 && std::fmod(seen.actual - seen.right, 0x1p16L) == 0;
    };
    return holdsForAllBad(wraps) ? Explanation("an intermediate result overflows 16 bits") : std::nullopt;
  }
  const Format& half = formatOf(Precision::kHalf);
  const auto passesHalf = [&](const Observation& seen) {
    const Sum& sum = sumOf(seen);
    const auto hasLargeFactor = [&](const Term& term) {
      return std::max(std::abs(term.left), std::abs(term.right)) > half.largest;
    };
    return std::isfinite(seen.right) && std::ranges::none_of(sum.terms, hasLargeFactor) &&
           overflowsInAPlainOrder(sum, Precision::kFloat, half);
  };
  const Judgement& failure = evidence.failure().judgement;
  const auto isLost = [&](const Observation& seen) {
    return !std::isfinite(seen.actual) && !failure.values.isPoisoned(seen.position);
  };
  const auto fits = [&](const Observation& seen) { return !isLost(seen) || passesHalf(seen); };
  if (std::isfinite(failure.values[*failure.shown]) || !holdsForAllBad(fits) || holdsForAllBad(std::not_fn(isLost)))
    return std::nullopt;
  return "an intermediate result overflows: a product, a partial sum or the sum before alpha is held in half, up to "
         "65,504";
}

}  // namespace gpuconform
