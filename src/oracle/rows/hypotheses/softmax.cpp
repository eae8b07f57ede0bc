#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/diagnosis/hypotheses.h"
#include "src/oracle/rows/hypotheses/hypotheses.h"
#include "src/support/text.h"

namespace gpuconform::rows {
namespace {

// The faults change the values by a factor, and so their units too.
constexpr double kShareOfSoftmax = 1.0 / 256;

// From the logarithm of each numerator, and that of the denominator.
WideRow quotientsOf(const Softmax& op, WideRow logarithms, long double logOfSum) {
  for (long double& each : logarithms) each = op.log ? each - logOfSum : std::exp(each - logOfSum);
  return logarithms;
}

Explanation noMaximum(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  for (const Precision type : {evidence.wideType(), evidence.precision()}) {
    const Format& range = formatOf(type);
    const auto leavesRange = [&](const SeenRow& seen, Index column) {
      const Row x = seen.line();
      const double largest = std::ranges::max(x);
      return largest + std::log(x.size()) > std::log(range.largest) ||
             (largest < 0 && x[column] < std::log(range.smallestNormal));
    };
    const auto isLost = [&](const SeenRow& seen) {
      return std::ranges::any_of(seen.actual, [](double y) { return y == 0 || !std::isfinite(y); });
    };
    if (rows.holdsWhereOff(leavesRange) && std::ranges::any_of(rows.all(), isLost))
      return fmt::format("no maximum is subtracted: exp leaves the range of {}", range.name);
  }
  return std::nullopt;
}

Explanation maskedToNan(const Evidence& evidence) {
  const auto isNanBesideMask = [](const SeenRow& seen, Index column) {
    return std::isnan(seen.actual[column]) && std::ranges::count(seen.line(), -HUGE_VAL) > 0;
  };
  if (!rowsOf(evidence).holdsWhereOff(isNanBesideMask)) return std::nullopt;
  return "entries of -infinity give NaN, as when a maximum of -infinity is subtracted from them";
}

// The sum runs over `length` elements: zeros past the end of the line, or not all of it.
bool fitsSumOver(const SeenRows& rows, Index length, Index candidates) {
  const auto predict = [&](const SeenRow& seen) {
    const Row x = seen.line();
    Row summed = x;
    summed.resize(length);
    Softmax logarithms;
    logarithms.log = true;
    const auto top = std::ranges::max_element(summed) - summed.begin();
    return quotientsOf(opOf<Softmax>(seen), {x.begin(), x.end()}, summed[top] - define(logarithms, summed)[top]);
  };
  return rows.fit(predict, kShareOfSoftmax, candidates);
}

Explanation paddingCounted(const Evidence& evidence) {
  constexpr Index kLargestBlock = 4096;
  const SeenRows& rows = rowsOf(evidence);
  const Index length = sumLengthOf(evidence.anyCase());
  const Indices blocks = blockSizesBelow(2 * std::max(length, kLargestBlock));
  for (const Index block : blocks) {
    const Index padded = roundUp(length, block);
    if (padded > length && fitsSumOver(rows, padded, std::ssize(blocks)))
      return fmt::format("padding is counted: the sum has {} of 0 past the end", counted(padded - length, "element"));
  }
  return std::nullopt;
}

Explanation lostFromDenominator(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const Index length = sumLengthOf(evidence.anyCase());
  Indices kept = {length - 1};
  for (const Index block : blockSizesBelow(length)) kept.push_back(length / block * block);
  for (const Index each : kept) {
    if (each > 0 && each < length && fitsSumOver(rows, each, std::ssize(kept)))
      return fmt::format("the sum lacks its last {}", counted(length - each, "element"));
  }
  return std::nullopt;
}

// An online softmax takes each block against the maximum so far, and must rescale the sum, and any numerators that it
// has kept, when that grows.
WideRow onlineSoftmax(const SeenRow& seen, Index block, bool rescalesSum, bool rescalesNumerators) {
  const Row x = seen.line();
  const double largest = std::ranges::max(x);
  WideRow numerators;
  long double sum = 0;
  double soFar = -formatOf(Precision::kDouble).largest;
  for (Index i = 0; i < std::ssize(x); ++i) {
    if (i % block == 0) soFar = std::max(soFar, *std::max_element(&x[i], &x[i] + std::min(block, std::ssize(x) - i)));
    numerators.push_back(x[i] - (rescalesNumerators ? largest : soFar));
    sum += std::exp(x[i] - (rescalesSum ? largest : soFar));
  }
  return quotientsOf(opOf<Softmax>(seen), numerators, std::log(sum));
}

Explanation wrongRescaling(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  Indices blocks = blockSizesBelow(sumLengthOf(evidence.anyCase()));
  blocks.push_back(1);
  for (const Index block : blocks) {
    for (const auto& [ofSum, ofNumerators] : {std::pair(false, true), {true, false}, {false, false}}) {
      const auto predict = [&, sum = ofSum, numerators = ofNumerators](const SeenRow& seen) {
        return onlineSoftmax(seen, block, sum, numerators);
      };
      if (rows.fit(predict, kShareOfSoftmax, 3 * std::ssize(blocks)))
        return fmt::format("a wrong rescaling between blocks of {}: the {} not rescaled when the maximum grows",
                           withCommas(block), ofSum ? "earlier outputs are" : "sum is");
    }
  }
  return std::nullopt;
}

// Whatever the blocks are: neighbours are off by the same large factor, and nothing is where all maxima are equal.
Explanation anyWrongRescaling(const Evidence& evidence) {
  constexpr double kLeastLogOfFactor = 1.0 / 8;
  const SeenRows& rows = rowsOf(evidence);
  const SeenRow* seen = rows.worst();
  if (seen == nullptr) return std::nullopt;
  const auto logOfFactor = [&](Index i) {
    const auto right = static_cast<double>(seen->right[i].value);
    return opOf<Softmax>(*seen).log ? seen->actual[i] - right : std::log(seen->actual[i] / right);
  };
  Index off = 0;
  Index alike = 0;
  for (Index i = 1; i < std::ssize(seen->actual); ++i) {
    const double factor = logOfFactor(i);
    off += std::abs(factor) > kLeastLogOfFactor ? 1 : 0;
    alike +=
        std::abs(factor) > kLeastLogOfFactor && std::abs(factor - logOfFactor(i - 1)) < std::abs(factor) / 8 ? 1 : 0;
  }
  if (alike < 8 || 2 * alike < off || hasSources(evidence.anyCase()) || !evidence.passesWith("data=ones"))
    return std::nullopt;
  return "a wrong rescaling between blocks: they are off by a factor, but right where their maxima are equal";
}

constexpr auto kOfSoftmax = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWritten},
    {"reads_padding", 1, readsPadding},
    {"masked_to_nan", 2, maskedToNan},
    {"padding_counted", 2, paddingCounted},
    {"lost_term", 2, lostFromDenominator},
    {"wrong_rescaling", 2, wrongRescaling},
    {"no_maximum", 3, noMaximum},
    {"output_cut", 3, outputIsCut},
    {"narrow_partials", 4, narrowSteps},
    {"wrong_rescaling", 5, anyWrongRescaling},
    {"narrow_accumulator", 6, narrowAccumulator},
    {"zeros", 7, zeros},
});

}  // namespace

std::span<const Hypothesis> hypothesesOf(const Softmax& /*op*/) { return kOfSoftmax; }

}  // namespace gpuconform::rows
