#include "gpuconform/reference/plain_sum_sample.h"

#include <algorithm>
#include <array>

#include "gpuconform/ops/hash.h"
#include "gpuconform/reference/reference.h"

namespace gpuconform {
namespace {

constexpr std::array kLanes = {1, 2, 4, 8, 32};

// With random signs, only the diagonal of a self product lacks them.
Indices candidatesOf(const Reference& reference) {
  if (termsOf(reference.anyCase()) == Terms::kRandomSign) return diagonalOf(reference.expected());
  const Array& counts = reference.termCounts();
  const Indices spread = spreadPositions(counts.size(), Index{1} << 14);
  Indices positions;
  std::ranges::copy_if(spread, std::back_inserter(positions), [&](Index position) { return counts[position] > 0; });
  return positions;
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
  const Precision precision = reference.precision();
  const Format format = formatOf(precision);
  const Indices candidates = candidatesOf(reference);
  const Index wanted = sumLengthOf(reference.anyCase()) > 10'000 ? 24 : 64;
  PlainSumSample sample;
  std::array<long double, 2 * kLanes.size()> squares{};
  for (const Index pick : spreadPositions(std::ssize(candidates), wanted)) {
    const Sum sum = reference.sumAt(candidates[pick]);
    const long double exact = exactValue(sum);
    const long double scale = std::abs(exact) + magnitudesOf(sum).euclidean;
    const bool isInRange = std::isfinite(exact) && scale * format.roundoff > format.smallestNormal;
    if (!isInRange || sum.mayBeNan || mayOverflow(sum, format.largest)) continue;
    sample.elements.push_back({candidates[pick], exact, scale});
    // Alpha may multiply each term, as in Netlib's BLAS, and then even a sum of ones rounds at every step.
    Sum folded = sum;
    folded.alpha = 1;
    for (Term& term : folded.terms) term.left = roundTo(precision, sum.alpha * term.left);
    for (std::size_t i = 0; i < squares.size(); ++i) {
      const double plain = plainSum(i % 2 == 0 ? sum : folded, precision, kLanes[i / 2]);
      if (std::isfinite(plain)) squares[i] += std::pow((plain - exact) / scale, 2);
    }
  }
  const long double worst = std::ranges::max(squares) / std::max<std::size_t>(sample.elements.size(), 1);
  sample.plainError = std::max(format.roundoff, static_cast<double>(std::sqrt(worst)));
  return sample;
}

}  // namespace gpuconform
