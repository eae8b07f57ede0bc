#include "src/oracle/sum/bulk_clearing.h"

#include <algorithm>
#include <cmath>

#include "src/support/hash.h"
#include "src/support/parallel.h"

namespace gpuconform {
namespace {

constexpr int kMostFruitlessProbes = 3;
constexpr std::size_t kMostOrders = 24;

// A term takes about a hundred times as long when it is spelled out.
bool isWorthAProduct(const SumReference& reference, const PositionSet& suspects) {
  constexpr Index kFewestSuspects = 256;
  constexpr Index kFewestTerms = Index{1} << 22;
  const Index count = suspects.size();
  return count > std::max(kFewestSuspects, reference.expected().size() / 100) &&
         count * sumLengthOf(reference.anyCase()) > kFewestTerms;
}

class BulkClearing {
 public:
  BulkClearing(const SumReference& reference, const SumBounds& bounds, const Array& actual)
      : reference_(reference),
        bounds_(bounds),
        actual_(actual),
        scales_(reference.scales(Norm::kAbsolute)),
        commonTerms_(reference.commonTermCount()) {}

  // One that was not tried yet, and clears the element.
  [[nodiscard]] std::optional<PlainOrder> findOrder(Index position, const std::vector<PlainOrder>& tried) const {
    std::optional<PlainOrder> found;
    if (!isWithinWorstCase(position)) return found;
    runPlainOrders(reference_.sumAt(position), actual_.precision(), Lanes::kAll, [&](const PlainRun& run) {
      const bool hasAProduct = run.order.scaling == Scaling::kOfSum && !run.order.isNestedOtherwise;
      const bool isNew = hasAProduct && std::ranges::find(tried, run.order) == tried.end();
      if (isNew && isWithinYardsticks(position, run.value)) found = run.order;
      return found.has_value();
    });
    return found;
  }

  void clear(const Array& plain, PositionSet& suspects) const {
    forEachBlock(plain.size(), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        if (suspects[i] && isWithinYardsticks(i, plain[i]) && isWithinWorstCase(i)) suspects.erase(i);
      }
    });
  }

  // Sums that are cut drift furthest where the terms have one sign, and no plain order errs as they do.
  void clearByDrift(PositionSet& suspects) const {
    forEachBlock(actual_.size(), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        if (!suspects[i]) continue;
        const double expected = reference_.expected()[i];
        const long double drift = bounds_.accumulation().onEqualSigns(termsAt(i), expected, scales_[i]);
        if (std::abs(actual_[i] - expected) <= kMarginOfEstimates * drift) suspects.erase(i);
      }
    });
  }

 private:
  [[nodiscard]] double termsAt(Index position) const {
    return commonTerms_ ? static_cast<double>(*commonTerms_) : reference_.termCounts()[position];
  }

  // Eigen's order counts as a plain one here. Both results lie within a yardstick of the exact value, so a yardstick
  // is at least half their distance; and the subject is at most one further from the exact value than from either.
  [[nodiscard]] bool isWithinYardsticks(Index position, double plain) const {
    const double expected = reference_.expected()[position];
    const double yardstick = std::abs(plain - expected) / 2;
    const double distance = std::min(std::abs(actual_[position] - expected), std::abs(actual_[position] - plain));
    return std::isfinite(yardstick) && distance + yardstick <= bounds_.versusPlainSum().value * yardstick;
  }

  [[nodiscard]] bool isWithinWorstCase(Index position) const {
    return std::abs(actual_[position] - reference_.expected()[position]) <=
           kMarginOfEstimates * bounds_.limit(Terms::kArbitrary, termsAt(position)).threshold * scales_[position];
  }

  const SumReference& reference_;
  const SumBounds& bounds_;
  const Array& actual_;
  const Array& scales_;
  std::optional<Index> commonTerms_;
};

}  // namespace

void clearInBulk(const SumReference& reference, const SumBounds& bounds, const Array& actual, PositionSet& suspects) {
  if (!isWorthAProduct(reference, suspects)) return;
  const BulkClearing clearing(reference, bounds, actual);
  if (bounds.accumulation().mayCut()) clearing.clearByDrift(suspects);
  std::vector<PlainOrder> tried;
  int fruitless = 0;
  while (fruitless < kMostFruitlessProbes && tried.size() < kMostOrders && isWorthAProduct(reference, suspects)) {
    const auto rank = static_cast<Index>(hashOf(tried.size(), fruitless) % static_cast<std::uint64_t>(suspects.size()));
    const std::optional<PlainOrder> order = clearing.findOrder(suspects.withRank(rank), tried);
    if (!order) {
      ++fruitless;
      continue;
    }
    const std::optional<Array> plain = reference.resultInOrder(*order);
    if (!plain) return;
    clearing.clear(*plain, suspects);
    tried.push_back(*order);
  }
}

}  // namespace gpuconform
