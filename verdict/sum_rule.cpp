#include <algorithm>

#include "gpuconform/ops/parallel.h"
#include "gpuconform/verdict/plain_sum_rule.h"
#include "gpuconform/verdict/sum_bounds.h"

// Two steps. A screen clears nearly all elements by the estimated scales, erring only towards suspicion. What it
// cannot clear is judged by the definition of its sum. Checks over many elements follow.

namespace gpuconform {
namespace {

// Fewer elements say little about an RMS.
constexpr Index kFewestForRms = 256;

struct Screening {
  Index suspects = 0;
  Measure worst;
  double worstShare = -1;  // of its threshold
  Index worstPosition = 0;
  Index measured = 0;
  double squaresInUnits = 0;
  double units = 0;
  double squaresOverQ = 0;

  void add(const Screening& block) {
    if (block.worstShare > worstShare)
      std::tie(worst, worstShare, worstPosition) = std::tie(block.worst, block.worstShare, block.worstPosition);
    suspects += block.suspects;
    measured += block.measured;
    squaresInUnits += block.squaresInUnits;
    units += block.units;
    squaresOverQ += block.squaresOverQ;
  }
};

// Poison is a NaN, but where a NaN is expected it is still no answer.
bool isPlainlyRight(const Array& actual, const Array& expected, Index position) {
  if (actual[position] == expected[position]) return true;
  return std::isnan(actual[position]) && std::isnan(expected[position]) && !actual.isPoisoned(position);
}

class Screen {
 public:
  Screen(const Reference& reference, const SumBounds& bounds, const Array& actual)
      : bounds_(bounds),
        actual_(actual),
        expected_(reference.expected()),
        fill_(reference.output().fill.value_or(Fill::kFull)) {
    if (bounds.row() == Terms::kExact) return;
    scales_ =
        reference.scales(bounds.row() == Terms::kRandomSign ? Norm::kEuclidean : Norm::kAbsolute).storage<double>();
    counts_ = reference.termCounts().storage<float>();
  }

  Screening run(std::vector<bool>& isSuspect) const {
    Screening total;
    const auto onBlock = [&](Index begin, Index end) {
      return withType(actual_.precision(), [&]<class T>(T) { return screen<T>(begin, end, isSuspect); });
    };
    for (const Screening& block : mapBlocks(actual_.size(), onBlock)) total.add(block);
    return total;
  }

 private:
  // The scales are estimates in float.
  static constexpr double kMargin = 0.98;

  template <class T>
  Screening screen(Index begin, Index end, std::vector<bool>& isSuspect) const {
    const T* actual = actual_.storage<T>();
    const T* expected = expected_.storage<T>();
    const bool hasRandomSigns = bounds_.row() == Terms::kRandomSign;
    const Threshold* relative = bounds_.relative();
    Screening block;
    Measure limit;
    double unit = 0;
    float countOfLimit = -1;
    for (Index i = begin; i < end; ++i) {
      const double distance = std::abs(static_cast<double>(actual[i]) - expected[i]);
      bool isCleared = distance == 0;
      if (scales_ != nullptr && scales_[i] > 0 && std::isfinite(distance)) {
        if (counts_[i] != countOfLimit) {
          countOfLimit = counts_[i];
          limit = relative != nullptr ? Measure{{}, 0, relative->value} : bounds_.limit(bounds_.row(), countOfLimit);
          unit = bounds_.unit(countOfLimit);
        }
        const double scale = hasRandomSigns ? std::abs(expected[i]) + 2 * scales_[i] : scales_[i];
        const double error = isCleared ? 0 : distance / (relative != nullptr ? std::abs(expected[i]) : scale);
        isCleared = isCleared || (error <= kMargin * limit.threshold && std::isfinite(scale));
        if (isCleared && error > block.worstShare * limit.threshold) {
          block.worst = {{}, error, limit.threshold};
          block.worstShare = error / limit.threshold;
          block.worstPosition = i;
        }
        // Near underflow the spacing of the numbers is no longer relative.
        if (scale > std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon()) {
          ++block.measured;
          block.units += unit;
          block.squaresInUnits += square(distance / scale / unit);
          block.squaresOverQ += square(distance / scales_[i]);
        }
      }
      if (!isCleared && !isPlainlyRight(actual_, expected_, i) && isComputed(i)) {
        isSuspect[i] = true;
        ++block.suspects;
      }
    }
    return block;
  }

  [[nodiscard]] bool isComputed(Index position) const {
    const Index size = actual_.layout().shape[0];
    return fill_ == Fill::kFull || isFilled(fill_, position % size, position / size);
  }

  static double square(double value) { return value * value; }

  const SumBounds& bounds_;
  const Array& actual_;
  const Array& expected_;
  Fill fill_;
  const double* scales_ = nullptr;
  const float* counts_ = nullptr;
};

// Whether, over a sample, Eigen is further from the exact values than the subject is.
bool isReferenceNoisier(const Reference& reference, const Array& actual) {
  long double balance = 0;
  for (const Index position : spreadPositions(actual.size(), 32)) {
    const Sum sum = reference.sumAt(position);
    const long double exact = exactValue(sum);
    const long double lead = std::abs(reference.expected()[position] - exact) - 2 * std::abs(actual[position] - exact);
    if (const long double share = lead / magnitudesOf(sum).euclidean; std::isfinite(share)) balance += share;
  }
  return balance > 0;
}

void applyRmsRule(const Reference& reference, const SumBounds& bounds, const Screening& screening,
                  Judgement& judgement) {
  const auto measured = static_cast<double>(screening.measured);
  const double meanUnit = screening.units / measured;
  const Measure measure{"RMS of the relative error", std::sqrt(screening.squaresInUnits / measured) * meanUnit,
                        bounds.rms().value * meanUnit, &bounds.rms()};
  if (measure.error <= measure.threshold) return;
  measure.failIn(judgement, isReferenceNoisier(reference, judgement.values) ? Status::kReferenceFault : Status::kFail);
  judgement.shown = screening.worstPosition;
}

}  // namespace

void applySumRule(const Reference& reference, const Standard& standard, Judgement& judgement) {
  const SumBounds bounds(reference.anyCase(), standard);
  const Array& actual = judgement.values;
  const bool isSelf = isSelfProduct(reference.anyCase());
  const bool hasRandomSigns = bounds.row() == Terms::kRandomSign;

  std::vector<bool> isSuspect(actual.size());
  const Screening screening = Screen(reference, bounds, actual).run(isSuspect);
  screening.worst.recordIn(judgement);
  if (hasRandomSigns && screening.measured > 0) {
    judgement.bits =
        bitsKept(actual.precision(), std::sqrt(screening.squaresOverQ / static_cast<double>(screening.measured)));
  }

  const auto examine = [&](Index position) {
    if (actual.isPoisoned(position)) return Examination{Status::kFail, {"", NAN}};
    const Indices coordinates = actual.coordinatesOf(position);
    return bounds.examine(reference.sumAt(coordinates), reference.expected()[position], actual[position],
                          isSelf && coordinates[0] == coordinates[1]);
  };
  if (screening.suspects > 0) examineSuspects(std::move(isSuspect), examine, judgement);
  if (judgement.shown && actual.isPoisoned(*judgement.shown)) judgement.reason = "some of the output was never written";

  if (judgement.status != Status::kPass || bounds.row() == Terms::kExact || bounds.relative() != nullptr) return;
  if (hasRandomSigns && screening.measured >= kFewestForRms) applyRmsRule(reference, bounds, screening, judgement);
  if (judgement.status == Status::kPass && !bounds.isTf32() && (!hasRandomSigns || isSelf)) {
    applyPlainSumRule(reference, standard, judgement);
  }
}

}  // namespace gpuconform
