#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "src/oracle/sum/chunks.h"
#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {

/// Sums over the elements that have a scale, for their RMS.
struct ScreenTotals {
  double measured = 0;
  double units = 0;
  double squaresInUnits = 0;
  double squaresOverQ = 0;
  double largestAllowance = 0;

  void operator+=(const ScreenTotals& other) {
    measured += other.measured;
    units += other.units;
    squaresInUnits += other.squaresInUnits;
    squaresOverQ += other.squaresOverQ;
    largestAllowance = std::max(largestAllowance, other.largestAllowance);
  }
};

/// The vector loop of the screen: it finds how much of its ScreenLimits each element of a chunk uses.
class ChunkMeter {
 public:
  // In place of a share.
  static constexpr double kNotMeasured = -1;
  static constexpr double kNotCleared = 2;

  /// Elements that use more than `margin` are not cleared.
  ChunkMeter(const SumBounds& bounds, double margin) : bounds_(bounds), margin_(margin) {}

  /// Holds for element `i` of every chunk from now on.
  void setTermCount(Index i, float count) {
    Remembered& limits = remembered_[static_cast<std::size_t>(static_cast<Index>(count)) % remembered_.size()];
    if (limits.count != count) {
      const auto [threshold, cap, unit] = bounds_.screenLimits(count);
      limits = {count, threshold, 1 / threshold, 1 / cap, unit, 1 / unit};
    }
    thresholds_[i] = limits.threshold;
    inverseThresholds_[i] = limits.inverseThreshold;
    inverseCaps_[i] = limits.inverseCap;
    units_[i] = limits.unit;
    inverseUnits_[i] = limits.inverseUnit;
  }

  /// Sets the shares of a chunk, adds it to the totals, and returns its largest share. `scales` are estimates of Q.
  template <class T>
  double measure(const T* actual, const T* expected, const double* scales, Index count);

  [[nodiscard]] double shareOf(Index i) const { return shares_[i]; }
  [[nodiscard]] const ScreenTotals& totals() const { return totals_; }

 private:
  using Column = std::array<double, kChunk>;
  static constexpr double kLargest = std::numeric_limits<double>::max();

  // The limits for one count. They take roots and divisions, and a chunk has few different counts.
  struct Remembered {
    float count = -1;
    double threshold = 0;
    double inverseThreshold = 0;
    double inverseCap = 0;
    double unit = 0;
    double inverseUnit = 0;
  };

  // Each line selects by one comparison, which is what compilers vectorise.
  [[nodiscard]] double shareFor(Index i, double distance, double size, double q) const {
    const double scale = bounds_.screenScale(size, q);
    const double ofThreshold = distance / scale * inverseThresholds_[i];
    const double ofCap = distance / (size > q ? size : q) * inverseCaps_[i];
    double share = ofCap > ofThreshold ? ofCap : ofThreshold;
    share = share <= margin_ ? share : kNotCleared;
    share = scale <= kLargest ? share : kNotCleared;
    share = distance == 0 ? 0 : share;
    return q > 0 ? share : (distance == 0 ? kNotMeasured : kNotCleared);
  }

  const SumBounds& bounds_;
  double margin_;
  std::array<Remembered, 128> remembered_;
  Column thresholds_, inverseThresholds_, inverseCaps_, units_, inverseUnits_, shares_;
  ScreenTotals totals_;
};

template <class T>
double ChunkMeter::measure(const T* actual, const T* expected, const double* scales, Index count) {
  const double smallestScale = bounds_.smallestScaleInRms();
  // These figures are ordered as their bits are, and clang vectorises a maximum of integers only.
  auto largestShare = std::bit_cast<std::int64_t>(kNotMeasured);
  std::int64_t largestAllowance = 0;
  double measured = 0;
  double units = 0;
  double squaresInUnits = 0;
  double squaresOverQ = 0;
#pragma omp simd reduction(max : largestShare, largestAllowance) \
    reduction(+ : measured, units, squaresInUnits, squaresOverQ)
  for (Index i = 0; i < count; ++i) {
    const double distance = std::abs(static_cast<double>(actual[i]) - expected[i]);
    const double size = std::abs(expected[i]);
    const double scale = bounds_.screenScale(size, scales[i]);
    const double share = shareFor(i, distance, size, scales[i]);
    shares_[i] = share;
    const auto shareBits = std::bit_cast<std::int64_t>(share);
    largestShare = largestShare > shareBits ? largestShare : shareBits;

    double usableScale = scales[i] > 0 ? scale : 0;
    usableScale = distance <= kLargest ? usableScale : 0;
    const auto allowanceBits = std::bit_cast<std::int64_t>(usableScale * thresholds_[i]);
    largestAllowance = largestAllowance > allowanceBits ? largestAllowance : allowanceBits;

    const double unit = units_[i];
    const double inUnits = distance / scale * inverseUnits_[i];
    const double overQ = distance / scales[i];
    const bool counts = usableScale > smallestScale;
    measured += counts ? 1 : 0;
    units += counts ? unit : 0;
    squaresInUnits += counts ? inUnits * inUnits : 0;
    squaresOverQ += counts ? overQ * overQ : 0;
  }
  totals_ += {measured, units, squaresInUnits, squaresOverQ, std::bit_cast<double>(largestAllowance)};
  return std::bit_cast<double>(largestShare);
}

}  // namespace gpuconform
