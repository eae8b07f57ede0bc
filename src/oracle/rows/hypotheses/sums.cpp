#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/diagnosis/hypotheses.h"
#include "src/oracle/rows/hypotheses/hypotheses.h"
#include "src/support/text.h"

// The faults of reductions and scans.

namespace gpuconform::rows {
namespace {

// The elements of a line from `begin` up to `end`.
struct Stretch {
  Index begin;
  Index end;

  [[nodiscard]] std::string text(Index length) const {
    if (end - begin == 1 && begin > 0 && end < length)
      return fmt::format("element {} of {} is", withCommas(begin), withCommas(length));
    const char* side = begin == 0 ? "first" : "last";
    if (end - begin == 1) return fmt::format("the {} element is", side);
    return fmt::format("the {} {} of {} elements are", side, withCommas(end - begin), withCommas(length));
  }
};

// What loops lose: a few elements at either end, the rest after whole blocks, or all but one block.
std::vector<Stretch> usualLosses(Index length) {
  std::vector<Stretch> losses;
  for (Index count = 1; count <= 3 && count < length; ++count)
    losses.insert(losses.end(), {{length - count, length}, {0, count}});
  for (const Index block : blockSizesBelow(length)) {
    for (const Index begin : {length / block * block, (length - 1) / block * block, block}) {
      if (begin < length) losses.push_back({begin, length});
    }
  }
  return losses;
}

Prediction reducing(const std::function<void(const Reduce&, Row&)>& change) {
  return [=](const SeenRow& seen) {
    Row x = seen.line();
    change(opOf<Reduce>(seen), x);
    return define(opOf<Reduce>(seen), x);
  };
}

double identityOf(const Reduce& op) {
  if (op.addsUp()) return 0;
  return op.fn == Reduction::kMin ? HUGE_VAL : -HUGE_VAL;
}

Explanation lossAmong(const Evidence& evidence, bool mayBeChance) {
  const Index length = sumLengthOf(evidence.anyCase());
  const std::vector<Stretch> losses = usualLosses(length);
  for (const Stretch lost : losses) {
    const auto lose = [&](const Reduce& op, Row& x) {
      std::fill(x.begin() + lost.begin, x.begin() + lost.end, identityOf(op));
    };
    if (rowsOf(evidence).fit(reducing(lose), 0, mayBeChance ? 1 : std::ssize(losses)))
      return lost.text(length) + " left out";
  }
  return std::nullopt;
}

Explanation lostTail(const Evidence& evidence) { return lossAmong(evidence, false); }

// On a few long lines, a lost element errs as much as a narrow accumulator does.
Explanation narrowSumOfAll(const Evidence& evidence) {
  return lossAmong(evidence, true) ? std::nullopt : narrowAccumulator(evidence);
}

Explanation nanDropped(const Evidence& evidence) {
  const auto hasNan = [](const SeenRow& seen, Index) {
    return std::ranges::any_of(seen.line(), [](double x) { return std::isnan(x); });
  };
  if (partOf<Reduce>(evidence.anyCase())->addsUp() || !rowsOf(evidence).holdsWhereOff(hasNan)) return std::nullopt;
  return "a NaN is dropped, as fmax and a plain comparison do";
}

Explanation wrongStart(const Evidence& evidence) {
  const Reduce& op = *partOf<Reduce>(evidence.anyCase());
  if (op.addsUp()) return std::nullopt;
  const double sign = op.fn == Reduction::kMin ? -1 : 1;
  const SeenRows& rows = rowsOf(evidence);
  const auto startsFrom = [&](double start) {
    return rows.holdsWhereOff([&](const SeenRow& seen, Index) {
      const bool isNeverPassed = std::ranges::all_of(seen.line(), [&](double x) { return sign * x <= start; });
      return isNeverPassed && (op.fn == Reduction::kArgmax ? seen.actual[0] <= 0 : sign * seen.actual[0] == start);
    });
  };
  const char* what = op.fn == Reduction::kMin ? "minimum" : "maximum";
  if (startsFrom(0)) return fmt::format("the {} starts from 0", what);
  if (startsFrom(-formatOf(op.precision).largest)) return fmt::format("the {} starts from a finite number", what);
  return std::nullopt;
}

// Where the errors of a scan begin.
Index firstOff(const SeenRows& rows, Index length) {
  Index first = length;
  std::ignore =
      rows.holdsWhereOff([&](const SeenRow&, Index column) { return (first = std::min(first, column)) >= 0; });
  return first;
}

// `startOf(i)` is the first term that the sum at i has.
Prediction summingFrom(const std::function<Index(Index)>& startOf) {
  return [=](const SeenRow& seen) {
    const WideRow sums = define(Scan{}, seen.line());
    WideRow partial = sums;
    for (Index i = 0; i < std::ssize(sums); ++i) partial[i] -= startOf(i) > 0 ? sums[startOf(i) - 1] : 0;
    return partial;
  };
}

Explanation lostCarry(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const Index length = sumLengthOf(evidence.anyCase());
  Indices blocks = blockSizesBelow(length);
  if (const Index first = firstOff(rows, length); first > 1) blocks.insert(blocks.end(), {first, partsOf(first, 2)});
  for (const Index block : blocks) {
    const auto fits = [&](const std::function<Index(Index)>& startOf) {
      return rows.fit(summingFrom(startOf), 0, 3 * std::ssize(blocks));
    };
    if (fits([&](Index i) { return i / block * block; }))
      return fmt::format("the carry between blocks of {} is lost", withCommas(block));
    if (fits([&](Index i) { return (i / block - 1) * block; }))
      return fmt::format("the carry between blocks of {} holds only the block before", withCommas(block));
    if (fits([&](Index i) { return i >= block ? block : 0; }))
      return fmt::format("the carry from the first {} elements is lost", withCommas(block));
  }
  return std::nullopt;
}

Explanation lostTermOfScan(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const Index length = sumLengthOf(evidence.anyCase());
  const auto without = [&](const std::function<bool(Index)>& isLost) -> Prediction {
    return [=](const SeenRow& seen) {
      Row x = seen.line();
      for (Index i = 0; i < length; ++i) x[i] = isLost(i) ? 0 : x[i];
      return define(Scan{}, x);
    };
  };
  const Index first = firstOff(rows, length);
  for (const Stretch lost : {Stretch{first, first + 1}, Stretch{first, length}}) {
    if (rows.fit(without([&](Index i) { return i >= lost.begin && i < lost.end; }), 0, 2))
      return lost.text(length) + " left out";
  }
  const auto exclusive = [](const SeenRow& seen) {
    Row x = seen.line();
    x.insert(x.begin(), 0);
    x.pop_back();
    return define(Scan{}, x);
  };
  if (rows.fit(exclusive)) return "each sum lacks its last element: the scan is exclusive";
  return std::nullopt;
}

constexpr auto kOfReduce = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWritten},
    {"reads_padding", 1, readsPadding},
    {"nan_dropped", 2, nanDropped},
    {"wrong_start", 2, wrongStart},
    {"lost_term", 2, lostTail},
    {"output_cut", 3, outputIsCut},
    {"narrow_accumulator", 4, narrowSumOfAll},
    {"zeros", 5, zeros},
});

constexpr auto kOfScan = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWritten},
    {"reads_padding", 1, readsPadding},
    {"lost_carry", 2, lostCarry},
    {"lost_term", 2, lostTermOfScan},
    {"output_cut", 3, outputIsCut},
    {"narrow_accumulator", 4, narrowAccumulator},
    {"zeros", 5, zeros},
});

}  // namespace

std::span<const Hypothesis> hypothesesOf(const Reduce& /*op*/) { return kOfReduce; }
std::span<const Hypothesis> hypothesesOf(const Scan& /*op*/) { return kOfScan; }

}  // namespace gpuconform::rows
