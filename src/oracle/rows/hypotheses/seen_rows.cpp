#include "src/oracle/rows/hypotheses/seen_rows.h"

#include <algorithm>
#include <cmath>

namespace gpuconform::rows {
namespace {

// The built-in threshold of most ops. A diagnosis asks what fits, and not what passes.
constexpr double kUnits = 4;

// Infinite where a NaN or an infinity differs.
long double missOf(const SeenRow& seen, Index column, long double value) {
  const Estimate estimate = seen.right[column].around(value);
  const double error = errorInUnits(seen.format(), estimate, seen.actual[column]);
  if (error == 0) return 0;
  if (std::isnan(error)) return HUGE_VALL;
  return estimate.unit > 0 ? error * estimate.unit : std::abs(seen.actual[column] - value);
}

long double largestFiniteMissOf(const SeenRow& seen) {
  long double largest = 0;
  for (Index i = 0; i < std::ssize(seen.actual); ++i) {
    if (const long double miss = missOf(seen, i, seen.right[i].value); std::isfinite(miss))
      largest = std::max(largest, miss);
  }
  return largest;
}

}  // namespace

bool SeenRow::isOff(Index column) const { return !(errorInUnits(format(), right[column], actual[column]) <= kUnits); }

SeenRows::SeenRows(const Evidence& evidence) {
  constexpr Index kMostRowsOfATrial = 8;
  const auto& observations = evidence.observations();
  for (const Observation& seen : observations) {
    const auto isBadInItsTrial = [&](const Observation& other) { return other.trial == seen.trial && other.isBad; };
    if (!seen.isBad && std::ranges::any_of(observations, isBadInItsTrial)) continue;
    const auto& reference = dynamic_cast<const RowReference&>(*seen.trial->reference);
    const auto row = std::any_cast<Index>(seen.parts);
    const auto isOfItsTrial = [&](const SeenRow& other) { return &other.reference == &reference; };
    const auto isSame = [&](const SeenRow& other) { return isOfItsTrial(other) && other.row == row; };
    if (std::ranges::count_if(rows_, isOfItsTrial) == kMostRowsOfATrial || std::ranges::any_of(rows_, isSame)) continue;
    const Leniency leniency(reference.anyCase(), seen.trial->judgement.traits);
    rows_.push_back({reference, row, seen.isBad, seen.trial == &evidence.failure(),
                     Rows(seen.trial->judgement.values, reference.formula().axis())[row],
                     reference.formula().estimate(row, 1, leniency, Effort::kUsualOrders)});
  }
}

bool SeenRows::isWitnessBad() const {
  return std::ranges::all_of(rows_, [](const SeenRow& seen) { return seen.isOfFailure || seen.isBad; });
}

const SeenRow* SeenRows::worst() const {
  const auto found = std::ranges::max_element(
      rows_, {}, [](const SeenRow& seen) { return seen.isBad ? largestFiniteMissOf(seen) : -1; });
  return found == rows_.end() || !found->isBad ? nullptr : &*found;
}

bool SeenRows::holdsWhereOff(const std::function<bool(const SeenRow&, Index column)>& holds) const {
  bool isAnyOff = false;
  for (const SeenRow& seen : rows_) {
    for (Index i = 0; seen.isBad && i < std::ssize(seen.actual); ++i) {
      if (!seen.isOff(i)) continue;
      if (!holds(seen, i)) return false;
      isAnyOff = true;
    }
  }
  return isAnyOff;
}

bool SeenRows::fit(const Prediction& predict, double share, Index candidates) const {
  constexpr long double kMostBitsOfAnElement = 16;
  long double bitsGained = 0;
  for (const SeenRow& seen : rows_) {
    const WideRow predicted = predict(seen);
    const long double slack = share * largestFiniteMissOf(seen);
    for (Index i = 0; i < std::ssize(predicted); ++i) {
      const Estimate& right = seen.right[i];
      const long double miss = missOf(seen, i, predicted[i]);
      if (!(miss <= kUnits * right.unit + slack)) return false;
      const long double noise =
          right.unit > 0 ? right.unit / 4 : ulpOf(seen.format().precision, static_cast<double>(right.value)) / 4;
      const long double gain = std::log2((missOf(seen, i, right.value) + noise) / (miss + noise));
      bitsGained += std::isnan(gain) ? kMostBitsOfAnElement : std::min(gain, kMostBitsOfAnElement);
    }
  }
  return bitsGained >= 2 + 2 * std::log2(candidates);
}

bool SeenRows::fitLeniency(const std::function<Leniency(Leniency)>& looser) const {
  constexpr double kFewestUnits = 1.0 / 256;
  double largest = 0;
  for (const SeenRow& seen : rows_) {
    const Estimates allowed =
        seen.reference.formula().estimate(seen.row, 1, looser(seen.reference.strict()), Effort::kUsualOrders);
    for (std::size_t i = 0; i < allowed.size(); ++i) {
      const double error = errorInUnits(seen.format(), allowed[i], seen.actual[i]);
      if (!(error <= kUnits)) return false;
      largest = std::max(largest, error);
    }
  }
  return largest >= kFewestUnits;
}

Indices blockSizesBelow(Index length) {
  Indices sizes;
  for (Index size = 2; size < length; size *= 2) sizes.push_back(size);
  return sizes;
}

}  // namespace gpuconform::rows
