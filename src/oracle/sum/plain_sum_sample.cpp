#include "src/oracle/sum/plain_sum_sample.h"

#include <algorithm>
#include <cmath>

#include "src/oracle/examination.h"
#include "src/oracle/sum/sum_reference.h"
#include "src/support/parallel.h"
#include "src/support/spread.h"

namespace gpuconform {
namespace {

Indices picksOf(const Indices& candidates, Index wanted) {
  Indices picks = spreadPositions(std::ssize(candidates), wanted);
  for (Index& pick : picks) pick = candidates[pick];
  return picks;
}

Indices candidatesOf(const SumReference& reference, Index wanted) {
  const Array& expected = reference.expected();
  const bool isSelf = isSelfProduct(reference.anyCase());
  const Indices diagonal = isSelf ? diagonalOf(expected) : Indices{};
  // With random signs, only the diagonal of a self product lacks them.
  const bool hasRandomSigns = termsOf(reference.anyCase()) == Terms::kRandomSign;
  Indices positions = picksOf(diagonal, hasRandomSigns ? wanted : partsOf(wanted, 4));
  if (!diagonal.empty()) {
    // The screen has no scales on the diagonal, so its largest element must tell the blind spot.
    const Index largest = std::ranges::max(diagonal, {}, [&](Index position) { return std::abs(expected[position]); });
    if (!std::ranges::binary_search(positions, largest)) positions.back() = largest;
  }
  if (hasRandomSigns) return positions;

  const auto hasTerms = [&, common = reference.commonTermCount()](Index position) {
    const bool isOnDiagonal = std::ranges::binary_search(diagonal, position);
    return !isOnDiagonal && std::isfinite(expected[position]) && (common || reference.termCounts()[position] > 0);
  };
  Indices others;
  std::ranges::copy_if(spreadPositions(expected.size(), Index{1} << 12), std::back_inserter(others), hasTerms);
  std::ranges::copy(picksOf(others, wanted - std::ssize(positions)), std::back_inserter(positions));
  return positions;
}

// Nothing if the element has no terms, or is out of range.
std::optional<SampledSum> sampleAt(const SumReference& reference, Index position) {
  const Sum sum = reference.sumAt(position);
  const long double exact = exactValue(sum);
  const Magnitudes magnitudes = magnitudesOf(sum);
  const bool isInRange = std::isfinite(exact) && !mayOverflow(sum, formatOf(reference.precision()).largest);
  if (!isInRange || sum.mayBeNan || magnitudes.nonzero == 0) return std::nullopt;
  return {{position, exact, magnitudes, yardstickOf(sum, reference.precision(), exact, Lanes::kUsual)}};
}

}  // namespace

Index sampleSizeFor(Index length) {
  constexpr Index kTerms = Index{1} << 18;
  constexpr Index kVeryLong = Index{1} << 20;
  return length > kVeryLong ? 4 : std::clamp<Index>(kTerms / (length + 1), 16, 64);
}

PlainSumSample samplePlainSums(const SumReference& reference) {
  return samplePlainSums(reference, candidatesOf(reference, sampleSizeFor(sumLengthOf(reference.anyCase()))));
}

PlainSumSample samplePlainSums(const SumReference& reference, const Indices& positions) {
  const Index length = sumLengthOf(reference.anyCase());
  std::vector<std::optional<SampledSum>> found(positions.size());
  const auto sampleBlock = [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) found[i] = sampleAt(reference, positions[i]);
  };
  forEachBlock(std::ssize(positions), sampleBlock, sumsAtOnce(length, std::ssize(positions)));

  PlainSumSample sample;
  for (const auto& each : found) {
    if (each) sample.push_back(*each);
  }
  return sample;
}

}  // namespace gpuconform
