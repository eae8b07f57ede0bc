#include "src/oracle/sum/screen.h"

#include <functional>

#include "src/oracle/sum/chunk_meter.h"
#include "src/oracle/sum/differences.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

// Estimates of Q.
struct Scales {
  // Those of a chunk. It may put them in the buffer.
  std::function<const double*(Index first, Index count, double* buffer)> read;
  // No true scale is less than this share of its estimate, so only that share of a threshold may be cleared.
  double floor = 1;
};

// The element with the largest figure so far.
struct Record {
  double figure = ChunkMeter::kNotMeasured;
  Index position = 0;
  double scale = 0;

  [[nodiscard]] bool isSet() const { return figure != ChunkMeter::kNotMeasured; }
  void offer(const Record& other) {
    if (other.figure > figure) *this = other;
  }
};

struct Findings {
  ScreenTotals totals;
  Record closestCall;   // of the cleared elements, by their share of the limits
  Record worstSuspect;  // by their error

  void operator+=(const Findings& other) {
    totals += other.totals;
    closestCall.offer(other.closestCall);
    worstSuspect.offer(other.worstSuspect);
  }
};

class Screen {
 public:
  Screen(const SumReference& reference, const SumBounds& bounds, const Array& actual)
      : reference_(reference),
        bounds_(bounds),
        actual_(actual),
        commonCount_(reference.commonTermCount()),
        counts_(commonCount_ ? nullptr : reference.termCounts().storage<float>()) {}

  [[nodiscard]] Screening run(const Scales& scales) const {
    Screening screening{PositionSet(actual_.size())};
    const Findings all = sumBlocks(
        actual_.size(), [&](Index begin, Index end) { return screenBlock(begin, end, scales, screening.suspects); });
    if (const Record& closest = all.closestCall; closest.isSet()) {
      screening.worst = {
          {}, errorAt(closest.position, closest.scale), bounds_.screenLimits(countAt(closest.position)).threshold};
      screening.worstPosition = closest.position;
    }
    if (all.worstSuspect.isSet()) screening.worstSuspect = all.worstSuspect.position;
    screening.largestAllowance = all.totals.largestAllowance;
    screening.measured = static_cast<Index>(all.totals.measured);
    if (screening.measured > 0) {
      screening.meanUnit = all.totals.units / all.totals.measured;
      screening.rmsInUnits = std::sqrt(all.totals.squaresInUnits / all.totals.measured);
      screening.rmsOverQ = std::sqrt(all.totals.squaresOverQ / all.totals.measured);
    }
    return screening;
  }

  // Infinite in place of NaN.
  [[nodiscard]] double errorAt(Index position, double scale) const {
    const double expected = reference_.expected()[position];
    const double distance = std::abs(actual_[position] - expected);
    const double error = distance == 0 ? 0 : distance / bounds_.screenScale(expected, scale);
    return std::isnan(error) ? HUGE_VAL : error;
  }

 private:
  [[nodiscard]] float countAt(Index position) const {
    return commonCount_ ? static_cast<float>(*commonCount_) : counts_[position];
  }

  Findings screenBlock(Index begin, Index end, const Scales& estimates, PositionSet& suspects) const {
    ChunkMeter meter(bounds_, kMarginOfEstimates * estimates.floor);
    for (Index i = 0; commonCount_ && i < std::min(kChunk, end - begin); ++i) meter.setTermCount(i, countAt(begin));
    std::array<double, kChunk> buffer;
    Findings found;
    forEachChunk(reference_, begin, end, [&](Index first, Index count) {
      for (Index i = 0; !commonCount_ && i < count; ++i) meter.setTermCount(i, counts_[first + i]);
      const double* scales = estimates.read(first, count, buffer.data());
      // Most chunks hold no suspect and no record.
      if (measure(meter, first, count, scales) <= found.closestCall.figure) return;
      for (Index i = 0; i < count; ++i) {
        const Index position = first + i;
        if (meter.shareOf(i) != ChunkMeter::kNotCleared) {
          found.closestCall.offer({meter.shareOf(i), position, scales[i]});
        } else if (!isAsExpected(reference_, actual_, position)) {
          suspects.insert(position);
          if (scales[i] > 0) found.worstSuspect.offer({errorAt(position, scales[i]), position});
        }
      }
    });
    found.totals = meter.totals();
    return found;
  }

  double measure(ChunkMeter& meter, Index first, Index count, const double* scales) const {
    return withType(actual_.precision(), [&]<class T>(T) {
      const T* actual = actual_.storage<T>() + first;
      const T* expected = reference_.expected().storage<T>() + first;
      return vectorized([&] { return meter.measure(actual, expected, scales, count); });
    });
  }

  const SumReference& reference_;
  const SumBounds& bounds_;
  const Array& actual_;
  std::optional<Index> commonCount_;
  const float* counts_;
};

// On users' data, a true scale may be up to the root of the length above its estimate. The blind spot stays right only
// if a step of the narrow output outweighs that.
bool mayUnderstateBlindSpot(const SumReference& reference, const Screening& screening) {
  if (!hasSources(reference.anyCase())) return false;
  const double atMost = screening.largestAllowance * std::sqrt(static_cast<double>(sumLengthOf(reference.anyCase())));
  return atMost > reference.errorHiddenByRounding();
}

// No true error, and no RMS of them, is above its estimate divided by the floor. So the line scales may pass what stays
// within that share of every threshold. Nothing if the output needs a closer look.
std::optional<Screening> screenByLines(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  if (bounds.relative() != nullptr || !reference.lineScales()) return std::nullopt;
  const LineScales& lines = *reference.lineScales();
  const auto read = [&](Index first, Index count, double* buffer) {
    lines.write(first, count, buffer);
    return buffer;
  };
  const Screen screen(reference, bounds, actual);
  Screening screening = screen.run({read, lines.floor});
  const bool hasRmsRule = bounds.terms() == Terms::kRandomSign || hasSources(reference.anyCase());
  const bool isRmsClear = !hasRmsRule || screening.rmsInUnits <= kMarginOfEstimates * lines.floor * bounds.rms().value;
  if (screening.worstSuspect || !isRmsClear || mayUnderstateBlindSpot(reference, screening)) return std::nullopt;

  // A line scale is within about 0.3% from this many terms on. Below that, the definition is cheap.
  constexpr Index kLongestToSpellOut = Index{1} << 14;
  const bool isAnyCleared = screening.worst.threshold > 0;
  if (isAnyCleared && sumLengthOf(reference.anyCase()) <= kLongestToSpellOut) {
    const auto scale = static_cast<double>(magnitudesOf(reference.sumAt(screening.worstPosition)).euclidean);
    screening.worst.error = screen.errorAt(screening.worstPosition, scale);
  }
  return screening;
}

}  // namespace

Screening screenByProducts(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  const double* scales = reference.scales(Norm::kEuclidean).storage<double>();
  return Screen(reference, bounds, actual).run({[=](Index first, Index, double*) { return scales + first; }});
}

Screening screenSums(const SumReference& reference, const SumBounds& bounds, const Array& actual) {
  if (bounds.terms() == Terms::kExact) return {findDifferences(reference, actual)};
  std::optional<Screening> quick = screenByLines(reference, bounds, actual);
  return quick ? std::move(*quick) : screenByProducts(reference, bounds, actual);
}

void prepareToScreen(const SumReference& reference) {
  if (termsOf(reference.anyCase()) == Terms::kExact || reference.lineScales()) return;
  std::ignore = reference.scales(Norm::kEuclidean);
  if (!reference.commonTermCount()) std::ignore = reference.termCounts();
}

}  // namespace gpuconform
