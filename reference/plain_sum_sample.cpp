#include "gpuconform/reference/plain_sum_sample.h"

#include <algorithm>
#include <array>

#include "gpuconform/ops/hash.h"
#include "gpuconform/ops/parallel.h"
#include "gpuconform/reference/reference.h"

namespace gpuconform {
namespace {

constexpr std::array kLanes = {1, 2, 4, 8, 32};

// With random signs, only the diagonal of a self product lacks them.
Indices candidatesOf(const Reference& reference) {
  if (termsOf(reference.anyCase()) == Terms::kRandomSign) return diagonalOf(reference.expected());
  const Array& expected = reference.expected();
  const bool isSelf = isSelfProduct(reference.anyCase());
  const auto hasTerms = [&, common = reference.commonTermCount()](Index position) {
    if (!common) return reference.termCounts()[position] > 0;
    const bool isOnDiagonal = isSelf && position % (expected.layout().shape[0] + 1) == 0;
    return *common > 0 && !isOnDiagonal && !expected.isPoisoned(position);
  };
  Indices positions;
  std::ranges::copy_if(spreadPositions(expected.size(), Index{1} << 14), std::back_inserter(positions), hasTerms);
  return positions;
}

using SquaredErrors = std::array<long double, 2 * kLanes.size()>;

struct Probe {
  std::optional<PlainSumSample::Element> element;  // unset if it is out of range
  SquaredErrors squares{};
};

Probe probe(const Reference& reference, Index position) {
  const Precision precision = reference.precision();
  const Format format = formatOf(precision);
  Sum sum = reference.sumAt(position);
  const long double exact = exactValue(sum);
  const long double scale = std::abs(exact) + magnitudesOf(sum).euclidean;
  const bool isInRange = std::isfinite(exact) && scale * format.roundoff > format.smallestNormal;
  if (!isInRange || sum.mayBeNan || mayOverflow(sum, format.largest)) return {};
  Probe result{{{position, exact, scale}}};
  const auto tryLoops = [&](std::size_t first) {
    for (std::size_t i = 0; i < kLanes.size(); ++i) {
      const long double error = (plainSum(sum, precision, kLanes[i]) - exact) / scale;
      if (std::isfinite(error)) result.squares[first + i] = error * error;
    }
  };
  tryLoops(0);
  if (sum.alpha == 1) return result;
  // Alpha may multiply each term, as in Netlib's BLAS, and then even a sum of ones rounds at every step.
  for (Term& term : sum.terms) term.left = roundTo(precision, sum.alpha * term.left);
  sum.alpha = 1;
  tryLoops(kLanes.size());
  return result;
}

}  // namespace

Indices spreadPositions(Index count, Index wanted) {
  const Index parts = std::min(count, wanted);
  Indices positions;
  for (Index part = 0; part < parts; ++part) {
    const Index begin = part * count / parts;
    const Index end = (part + 1) * count / parts;
    positions.push_back(begin + static_cast<Index>(hashOf(0, part) % static_cast<std::uint64_t>(end - begin)));
  }
  return positions;
}

PlainSumSample samplePlainSums(const Reference& reference) {
  const Indices candidates = candidatesOf(reference);
  if (candidates.size() < PlainSumSample::kFewest) return {};
  const Index length = sumLengthOf(reference.anyCase());
  const Indices picks = spreadPositions(std::ssize(candidates), length > 10'000 ? 24 : 64);
  std::vector<Probe> probes(picks.size());
  const auto probeBlock = [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) probes[i] = probe(reference, candidates[picks[i]]);
  };
  forEachBlock(std::ssize(picks), probeBlock, sumsAtOnce(length, std::ssize(picks)));

  PlainSumSample sample;
  SquaredErrors squares{};
  for (const Probe& each : probes) {
    if (each.element) sample.elements.push_back(*each.element);
    for (std::size_t i = 0; i < squares.size(); ++i) squares[i] += each.squares[i];
  }
  const long double worst = std::ranges::max(squares) / std::max<std::size_t>(sample.elements.size(), 1);
  sample.plainError = std::max(formatOf(reference.precision()).roundoff, static_cast<double>(std::sqrt(worst)));
  return sample;
}

}  // namespace gpuconform
