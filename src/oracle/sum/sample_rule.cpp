#include "src/oracle/sum/sample_rule.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "src/oracle/examination.h"
#include "src/support/parallel.h"
#include "src/support/spread.h"

namespace gpuconform {
namespace {

// With what the class allows, which the sample does not know, and with more plain orders.
Leeway leewayAt(const SumReference& reference, const SumBounds& bounds, const SampledSum& element, Lanes lanes) {
  return reference.leewayAt(element.position, lanes, bounds.standard()).get([&] {
    const Sum sum = reference.sumAt(element.position);
    Yardstick yardstick = lanes == Lanes::kUsual ? element.yardstick : reference.yardstickOfAllOrders(element);
    bounds.accumulation().runOrders(sum, [&](const PlainRun& run) {
      yardstick.add(run, element.exact);
      return false;
    });
    return bounds.leewayOf(sum, yardstick);
  });
}

Leeway plainLeewayOf(const SumBounds& bounds, const SampledSum& element) {
  return {element.yardstick, bounds.slack(static_cast<double>(element.magnitudes.nonzero))};
}

double rmsOf(const std::vector<double>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

// Equal elements err alike, so they count once.
double marginFor(const PlainSumSample& sample) {
  std::set<long double> distinct;
  for (const SampledSum& element : sample) distinct.insert(std::abs(element.exact));
  return 1 + 4 / static_cast<double>(distinct.size());
}

// Each position's chance follows its share of the squared relative error, over the elements that count in its RMS.
Indices positionsHoldingTheError(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  const Array& expected = reference.expected();
  const Array& scales = reference.scales(Norm::kEuclidean);
  const double smallestScale = bounds.smallestScaleInRms();
  const auto weightAt = [&](Index i) {
    const double scale = errorScale(expected[i], scales[i]);
    const double error = (actual[i] - expected[i]) / scale;
    return scales[i] > 0 && scale > smallestScale && std::isfinite(error * error) ? error * error : 0;
  };
  double total = 0;
  for (Index i = 0; i < actual.size(); ++i) total += weightAt(i);
  const double step = total / static_cast<double>(sampleSizeFor(sumLengthOf(reference.anyCase())));
  Indices positions;
  double passed = step / 2;
  for (Index i = 0; i < actual.size(); ++i) {
    passed += weightAt(i);
    if (passed <= step) continue;
    positions.push_back(i);
    passed = std::fmod(passed, step);
  }
  return positions;
}

// About as long as the reference takes, which is hundreds of times faster for each term, and at most a moment.
Index additionsForEstimate(const SumReference& reference) {
  const double terms =
      static_cast<double>(sumLengthOf(reference.anyCase())) * static_cast<double>(reference.expected().size());
  return static_cast<Index>(std::clamp(terms / 256, 0x1p22, 0x1p25));
}

// Whether even the worst order of these sums would not show, so that the unusual orders need not be tried.
bool isHiddenByRounding(const SumReference& reference, const PlainSumSample& sample) {
  const double negligible = reference.errorHiddenByRounding();
  return std::ranges::all_of(sample, [&](const SampledSum& element) {
    const Magnitudes& terms = element.magnitudes;
    return terms.absolute * terms.nonzero * formatOf(reference.precision()).roundoff <= negligible;
  });
}

}  // namespace

bool isErrorDueToData(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  // Two yardsticks under the built-in threshold. The RMS is beyond its own threshold already, so less must do here.
  const double yardsticks = bounds.versusPlainSum().value / 4;
  const Indices positions = positionsHoldingTheError(reference, bounds, actual);
  const PlainSumSample sample = samplePlainSums(reference, positions);
  if (sample.empty() || sample.size() < positions.size()) return true;
  const Index count = std::ssize(sample);
  const auto explains = [&](Lanes lanes) {
    std::vector<double> errors(count);
    std::vector<double> allowed(count);
    const auto measureBlock = [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const SampledSum& element = sample[i];
        const Leeway leeway = leewayAt(reference, bounds, element, lanes);
        const long double typicalError = std::max(leeway.yardstick.noise / 2, leeway.yardstick.error);
        const long double scale = bounds.scaleToReport(element.exact, element.magnitudes);
        errors[i] = static_cast<double>(leeway.distance(actual[element.position], element.exact) / scale);
        allowed[i] = static_cast<double>((yardsticks * typicalError + leeway.fixed) / scale);
      }
    };
    forEachBlock(count, measureBlock, sumsAtOnce(sumLengthOf(reference.anyCase()), count));
    return rmsOf(errors) <= marginFor(sample) * rmsOf(allowed);
  };
  return explains(Lanes::kUsual) || explains(bounds.mostLanes());
}

void applySampleRule(const SumReference& reference, const SumBounds& bounds, const Array& actual,
                     Judgement& judgement) {
  const PlainSumSample& sample = reference.plainSumSample();
  if (sample.empty()) return;
  const Index count = std::ssize(sample);
  const Threshold& setting = bounds.versusPlainSum();
  Measure measure{"RMS error against the exact values", 0, 0, &setting};
  std::vector<double> errors(count);  // in yardsticks
  std::vector<double> units(count);   // a yardstick as a relative error
  const auto passesWith = [&](const auto& leewayOf, Index atOnce) {
    const auto measureBlock = [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const SampledSum& element = sample[i];
        if (!std::isfinite(actual[element.position])) continue;  // it has been examined, and its class may overflow
        const Leeway leeway = leewayOf(element);
        const long double yardstick = bounds.rmsYardstick(element, leeway);
        errors[i] = static_cast<double>(leeway.distance(actual[element.position], element.exact) / yardstick);
        units[i] = static_cast<double>(yardstick / bounds.scaleToReport(element.exact, element.magnitudes));
      }
    };
    forEachBlock(count, measureBlock, atOnce);
    const double meanUnit = std::accumulate(units.begin(), units.end(), 0.0) / static_cast<double>(count);
    measure.error = rmsOf(errors) * meanUnit;
    measure.threshold = setting.value * marginFor(sample) * meanUnit;
    return measure.error <= measure.threshold;
  };
  const auto passesSpelledOut = [&](Lanes lanes) {
    return passesWith([&](const SampledSum& element) { return leewayAt(reference, bounds, element, lanes); },
                      sumsAtOnce(sumLengthOf(reference.anyCase()), count));
  };

  // Generated values have no period, so no order in float errs on them as much as the usual ones in a narrow type.
  const bool mayOtherOrdersHelp = !bounds.accumulation().steps().isNarrowFloat() || hasSources(reference.anyCase());
  // Each step allows more than the one before, and takes much longer.
  if (passesWith([&](const SampledSum& element) { return plainLeewayOf(bounds, element); }, count) ||
      passesSpelledOut(Lanes::kUsual) || (mayOtherOrdersHelp && passesSpelledOut(bounds.mostLanes()))) {
    if (measure.isWorseThan({{}, judgement.error.value_or(0), judgement.threshold.value_or(0)})) {
      measure.recordIn(judgement);
    }
    return;
  }
  measure.failIn(judgement, Status::kFail);
  judgement.shown = sample[std::ranges::max_element(errors) - errors.begin()].position;
}

double widenBySample(const SumReference& reference, const SumBounds& bounds, double screened, Index worstPosition) {
  // Generated values have no period and no odd element, so the sample has told all about them.
  const bool isOwnData = hasSources(reference.anyCase()) && reference.expected().size() > 0;
  PlainSumSample sample = isOwnData ? samplePlainSums(reference, {worstPosition}) : PlainSumSample{};
  const Index firstOfSample = std::ssize(sample);
  std::ranges::copy(reference.plainSumSample(), std::back_inserter(sample));
  std::vector<Leeway> leeways;
  for (const SampledSum& element : sample) leeways.push_back(plainLeewayOf(bounds, element));
  // What a class adds on narrow inputs shows only in the terms.
  if ((isOwnData || !isWide(reference.op().precision)) && !sample.empty()) {
    constexpr Index kLongestForAllLanes = Index{1} << 17;
    const Index length =
        std::ranges::max(sample, {}, [](const SampledSum& each) { return each.magnitudes.nonzero; }).magnitudes.nonzero;
    const bool triesAll = isOwnData && length <= kLongestForAllLanes && !isHiddenByRounding(reference, sample);
    const Lanes lanes = triesAll ? Lanes::kAll : Lanes::kUsual;
    Indices picks = spreadPositions(
        std::ssize(sample),
        isOwnData ? partsOf(additionsForEstimate(reference), length * std::min<Index>(length, kMostLanes)) : 1);
    if (picks.front() != 0) picks.push_back(0);
    forEachTask(std::ssize(picks),
                [&](Index i) { leeways[picks[i]] = leewayAt(reference, bounds, sample[picks[i]], lanes); });
  }

  const bool isOfDiagonal = bounds.terms() == Terms::kRandomSign;
  long double largest = screened;
  for (Index i = 0; i < std::ssize(sample); ++i) {
    const auto allowanceBy = [&](const Leeway& leeway) {
      return bounds.allowance(sample[i].exact, sample[i].magnitudes, leeway);
    };
    // What the yardstick adds here, it may add to the largest element too, which the sample is likely to miss.
    const bool isTypical = i >= firstOfSample && !isOfDiagonal;
    const long double gain = allowanceBy(leeways[i]) / allowanceBy({{}, leeways[i].fixed});
    largest = std::max({largest, allowanceBy(leeways[i]), isTypical ? gain * screened : 0});
  }
  return static_cast<double>(largest);
}

bool isBeyondPrecision(const SumReference& reference) {
  constexpr double kLostShare = 1.0 / 64;
  const PlainSumSample& sample = reference.plainSumSample();
  return !sample.empty() && std::ranges::all_of(sample, [](const SampledSum& element) {
    const long double size = std::abs(element.exact);
    return size > 2 * element.magnitudes.euclidean && element.yardstick.error > kLostShare * size;
  });
}

}  // namespace gpuconform
