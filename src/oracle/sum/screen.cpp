#include "src/oracle/sum/screen.h"

#include <algorithm>
#include <array>
#include <bit>

#include "src/ops/triangle.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

// Vector loops take this many elements at a time, and single elements are looked at only where those find something.
constexpr Index kChunk = 256;
using Chunk = std::array<double, kChunk>;

// In place of an element's share of its threshold.
constexpr double kNotMeasured = -1;
constexpr double kNotCleared = 2;

// Poison is a NaN, but where a NaN is expected it is still no answer.
bool isPlainlyRight(const Array& actual, const Array& expected, Index position) {
  if (actual[position] == expected[position]) return true;
  return std::isnan(actual[position]) && std::isnan(expected[position]) && !actual.isPoisoned(position);
}

// Calls `function(begin, count)` on the chunks of a block that the op computes.
template <class Function>
void forEachChunk(const SumReference& reference, Index begin, Index end, Function function) {
  const Fill fill = reference.output().fill.value_or(Fill::kFull);
  forEachFillPart(fill, reference.expected().layout(), begin, end, [&](Index first, Index last, bool isInside) {
    for (; isInside && first < last; first += kChunk) function(first, std::min(kChunk, last - first));
  });
}

template <class T>
bool areEqual(const T* actual, const T* expected, Index count) {
  T unequal = 0;
#pragma omp simd reduction(+ : unequal)
  for (Index i = 0; i < count; ++i) unequal += actual[i] == expected[i] ? T{0} : T{1};
  return unequal == 0;
}

double thresholdOf(const SumBounds& bounds, double terms) {
  return bounds.relative() != nullptr ? bounds.relative()->value : bounds.limit(Terms::kRandomSign, terms).threshold;
}

// On few terms of unknown structure the worst case allows less. It is on L, which is at least max(|E|, Q).
double capOf(const SumBounds& bounds, double terms) {
  const bool isCapped = bounds.relative() == nullptr && bounds.terms() == Terms::kArbitrary;
  return isCapped ? bounds.limit(Terms::kArbitrary, terms).threshold : HUGE_VAL;
}

// What follows from the number of terms, for each element of a chunk.
class Limits {
 public:
  explicit Limits(const SumBounds& bounds) : bounds_(bounds) {}

  void set(Index i, float terms) {
    Known& known = known_[static_cast<std::size_t>(static_cast<Index>(terms)) % known_.size()];
    if (known.terms != terms) {
      const double threshold = thresholdOf(bounds_, terms);
      known = {
          terms, threshold, 1 / threshold, 1 / capOf(bounds_, terms), bounds_.unit(terms), 1 / bounds_.unit(terms)};
    }
    thresholds[i] = known.threshold;
    inverseCaps[i] = known.inverseCap;
    inverseThresholds[i] = known.inverseThreshold;
    units[i] = known.unit;
    inverseUnits[i] = known.inverseUnit;
  }

  Chunk thresholds;
  Chunk inverseThresholds;
  Chunk inverseCaps;
  Chunk units;
  Chunk inverseUnits;

 private:
  struct Known {
    float terms = -1;
    double threshold = 0;
    double inverseThreshold = 0;
    double inverseCap = 0;
    double unit = 0;
    double inverseUnit = 0;
  };

  const SumBounds& bounds_;
  std::array<Known, 128> known_;
};

// An error is d / (onExpected |E| + onScale Q).
struct Weights {
  double onExpected;
  double onScale;

  [[nodiscard]] double of(double expected, double scale) const {
    return onExpected * std::abs(expected) + onScale * scale;
  }
};

Weights weightsOf(const SumBounds& bounds) { return {1, bounds.relative() != nullptr ? 0.0 : 2.0}; }

struct Totals {
  double measured = 0;
  double units = 0;
  double squaresInUnits = 0;
  double squaresOverQ = 0;
  double largestAllowance = 0;

  void operator+=(const Totals& other) {
    largestAllowance = std::max(largestAllowance, other.largestAllowance);
    measured += other.measured;
    units += other.units;
    squaresInUnits += other.squaresInUnits;
    squaresOverQ += other.squaresOverQ;
  }
};

// Writes each element's share of its threshold, and returns the largest.
template <class T>
double measure(const T* actual, const T* expected, const double* scales, Index count, const Limits& limits,
               Weights weights, double margin, double* shares, Totals& totals) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  // Near underflow the spacing of the numbers is no longer relative.
  constexpr double kSmallestScale = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
  const double* inverseThresholds = limits.inverseThresholds.data();
  const double* thresholds = limits.thresholds.data();
  const double* inverseCaps = limits.inverseCaps.data();
  const double* inverseUnits = limits.inverseUnits.data();
  const double* unitOf = limits.units.data();
  // Shares are ordered as their bits are, and clang vectorises a maximum of integers only.
  auto largest = std::bit_cast<std::int64_t>(kNotMeasured);
  std::int64_t largestAllowance = 0;
  double measured = 0;
  double units = 0;
  double squaresInUnits = 0;
  double squaresOverQ = 0;
#pragma omp simd reduction(max : largest, largestAllowance) reduction(+ : measured, units, squaresInUnits, squaresOverQ)
  for (Index i = 0; i < count; ++i) {
    const double distance = std::abs(static_cast<double>(actual[i]) - expected[i]);
    const double scale = weights.of(expected[i], scales[i]);
    const double error = distance / scale;
    const double errorInUnits = error * inverseUnits[i];
    const double overQ = distance / scales[i];
    const double unit = unitOf[i];
    // Selections by one comparison each, which is what compilers vectorise.
    double share = error * inverseThresholds[i];
    const double size = std::abs(expected[i]);
    const double shareOfCap = distance / (size > scales[i] ? size : scales[i]) * inverseCaps[i];
    share = shareOfCap > share ? shareOfCap : share;
    share = share <= margin ? share : kNotCleared;
    share = scale <= kLargest ? share : kNotCleared;
    share = distance == 0 ? 0 : share;
    share = scales[i] > 0 ? share : (distance == 0 ? kNotMeasured : kNotCleared);
    shares[i] = share;
    const auto bits = std::bit_cast<std::int64_t>(share);
    largest = largest > bits ? largest : bits;

    double usableScale = scales[i] > 0 ? scale : 0;
    usableScale = distance <= kLargest ? usableScale : 0;
    const auto allowance = std::bit_cast<std::int64_t>(usableScale * thresholds[i]);
    largestAllowance = largestAllowance > allowance ? largestAllowance : allowance;
    const bool counts = usableScale > kSmallestScale;
    measured += counts ? 1 : 0;
    units += counts ? unit : 0;
    squaresInUnits += counts ? errorInUnits * errorInUnits : 0;
    squaresOverQ += counts ? overQ * overQ : 0;
  }
  totals += {measured, units, squaresInUnits, squaresOverQ, std::bit_cast<double>(largestAllowance)};
  return std::bit_cast<double>(largest);
}

class Screen {
 public:
  // By the products of SumReference::scales() if `lines` is null.
  Screen(const SumReference& reference, const SumBounds& bounds, const Array& actual, const LineScales* lines)
      : reference_(reference),
        bounds_(bounds),
        actual_(actual),
        lines_(lines),
        scales_(lines == nullptr ? reference.scales(Norm::kEuclidean).storage<double>() : nullptr),
        commonTerms_(reference.commonTermCount()),
        terms_(commonTerms_ ? nullptr : reference.termCounts().storage<float>()) {}

  // Nothing if the line scales leave an element uncleared that they speak of.
  [[nodiscard]] std::optional<Screening> run() const {
    Screening screening;
    screening.suspects = PositionSet(actual_.size());
    const auto onBlock = [&](Index begin, Index end) {
      return withType(actual_.precision(), [&]<class T>(T) { return screenBlock<T>(begin, end, screening.suspects); });
    };
    Findings all;
    for (const Findings& block : mapBlocks(actual_.size(), onBlock)) {
      if (lines_ != nullptr && block.worstSuspect.share != kNotMeasured) return std::nullopt;
      all.totals += block.totals;
      if (block.worst.share > all.worst.share) all.worst = block.worst;
      if (block.worstSuspect.share > all.worstSuspect.share) all.worstSuspect = block.worstSuspect;
    }
    if (all.worst.share != kNotMeasured) screening.worst = measureOf(all.worst);
    screening.worstPosition = all.worst.position;
    if (all.worstSuspect.share != kNotMeasured) screening.worstSuspect = all.worstSuspect.position;
    screening.largestAllowance = all.totals.largestAllowance;
    screening.measured = static_cast<Index>(all.totals.measured);
    if (screening.measured > 0) {
      screening.meanUnit = all.totals.units / all.totals.measured;
      screening.rmsInUnits = std::sqrt(all.totals.squaresInUnits / all.totals.measured);
      screening.rmsOverQ = std::sqrt(all.totals.squaresOverQ / all.totals.measured);
    }
    return screening;
  }

 private:
  struct Element {
    double share = kNotMeasured;
    Index position = 0;
    double scale = 0;
  };

  struct Findings {
    Totals totals;
    Element worst;
    Element worstSuspect;  // its share is its error
  };

  [[nodiscard]] float termsAt(Index position) const {
    return commonTerms_ ? static_cast<float>(*commonTerms_) : terms_[position];
  }

  template <class T>
  Findings screenBlock(Index begin, Index end, PositionSet& suspects) const {
    const Array& expected = reference_.expected();
    const double margin = kMarginOfEstimates * (lines_ != nullptr ? lines_->floor : 1);
    Findings found;
    Limits limits(bounds_);
    for (Index i = 0; commonTerms_ && i < std::min(kChunk, end - begin); ++i) limits.set(i, termsAt(begin));
    Chunk estimates;
    Chunk shares;
    forEachChunk(reference_, begin, end, [&](Index first, Index count) {
      for (Index i = 0; !commonTerms_ && i < count; ++i) limits.set(i, terms_[first + i]);
      if (lines_ != nullptr) lines_->write(first, count, estimates.data());
      const double* scales = lines_ != nullptr ? estimates.data() : scales_ + first;
      const double largest = vectorized([&, weights = weightsOf(bounds_)] {
        return measure(actual_.storage<T>() + first, expected.storage<T>() + first, scales, count, limits, weights,
                       margin, shares.data(), found.totals);
      });
      if (largest <= found.worst.share) return;
      for (Index i = 0; i < count; ++i) {
        if (shares[i] != kNotCleared) {
          if (shares[i] > found.worst.share) found.worst = {shares[i], first + i, scales[i]};
        } else if (!isPlainlyRight(actual_, expected, first + i)) {
          suspects.insert(first + i);
          if (scales[i] > 0) noteSuspect(first + i, scales[i], found.worstSuspect);
        }
      }
    });
    return found;
  }

  [[nodiscard]] double errorAt(Index position, double scale) const {
    const double expected = reference_.expected()[position];
    const double distance = std::abs(actual_[position] - expected);
    return distance == 0 ? 0 : distance / weightsOf(bounds_).of(expected, scale);
  }

  void noteSuspect(Index position, double scale, Element& worst) const {
    const double error = errorAt(position, scale);
    if (!(error <= worst.share)) worst = {std::isnan(error) ? HUGE_VAL : error, position, scale};
  }

  [[nodiscard]] Measure measureOf(Element element) const {
    // A line scale is within about 0.3% from this many terms on. Below that, the definition is cheap.
    constexpr Index kLongestToSpellOut = Index{1} << 14;
    if (lines_ != nullptr && *commonTerms_ <= kLongestToSpellOut) {
      element.scale = static_cast<double>(magnitudesOf(reference_.sumAt(element.position)).euclidean);
    }
    return {{}, errorAt(element.position, element.scale), thresholdOf(bounds_, termsAt(element.position))};
  }

  const SumReference& reference_;
  const SumBounds& bounds_;
  const Array& actual_;
  const LineScales* lines_;
  const double* scales_;
  std::optional<Index> commonTerms_;
  const float* terms_;
};

// No true scale is below `floor` times its estimate, so no true error, and no RMS of them, is above its estimate
// divided by `floor`. The line scales may therefore pass what stays within that share of every threshold.
std::optional<Screening> screenByLines(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  if (bounds.relative() != nullptr) return std::nullopt;
  const std::optional<LineScales>& lines = reference.lineScales();
  if (!lines) return std::nullopt;
  std::optional<Screening> screening = Screen(reference, bounds, actual, &*lines).run();
  if (!screening || bounds.terms() != Terms::kRandomSign) return screening;
  return screening->rmsInUnits <= kMarginOfEstimates * lines->floor * bounds.rms().value ? screening : std::nullopt;
}

}  // namespace

Screening screenExactly(const SumReference& reference, const Array& actual) {
  const Array& expected = reference.expected();
  Screening screening;
  screening.suspects = PositionSet(actual.size());
  withType(actual.precision(), [&]<class T>(T) {
    forEachBlock(actual.size(), [&](Index begin, Index end) {
      forEachChunk(reference, begin, end, [&](Index first, Index count) {
        if (vectorized([&] { return areEqual(actual.storage<T>() + first, expected.storage<T>() + first, count); })) {
          return;
        }
        for (Index i = first; i < first + count; ++i) {
          if (!isPlainlyRight(actual, expected, i)) screening.suspects.insert(i);
        }
      });
    });
  });
  return screening;
}

Screening screenByProducts(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  return *Screen(reference, bounds, actual, nullptr).run();
}

Screening screenSums(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  if (bounds.terms() == Terms::kExact) return screenExactly(reference, actual);
  std::optional<Screening> quick = screenByLines(reference, bounds, actual);
  return quick ? std::move(*quick) : screenByProducts(reference, bounds, actual);
}

void prepareToScreen(const SumReference& reference) {
  const Terms row = termsOf(reference.anyCase());
  if (row == Terms::kExact || reference.lineScales()) return;
  std::ignore = reference.scales(Norm::kEuclidean);
  if (!reference.commonTermCount()) std::ignore = reference.termCounts();
}

}  // namespace gpuconform
