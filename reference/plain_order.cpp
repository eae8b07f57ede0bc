#include "reference/plain_order.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "src/support/blocks.h"
#include "src/support/vector_unit.h"
#include "src/tensor/walk.h"

namespace gpuconform {
namespace {

struct Deal {
  int lanes;
  int chunk = 1;
};

// The terms of a sum as a loop in T sees them, in one direction.
template <class T>
class Loop {
 public:
  Loop(const Sum& sum, Scaling scaling, bool isBackward) : order_{1, isBackward, scaling}, terms_(sum.terms.size()) {
    const auto alpha = static_cast<T>(sum.alpha);
    const T alphaBefore = scaling == Scaling::kOfSum ? 1 : alpha;
    alphaAfter_ = scaling == Scaling::kOfSum ? alpha : 1;
    (scaling == Scaling::kOntoOld ? start_ : addend_) =
        static_cast<T>(sum.beta) * static_cast<T>(sum.addend) + static_cast<T>(sum.bias);
    std::ranges::transform(sum.terms, terms_.begin(), [&](const Term& term) {
      return alphaBefore * static_cast<T>(term.left) * static_cast<T>(term.right);
    });
    if (isBackward) std::ranges::reverse(terms_);

    T largest = std::max(std::abs(start_), std::numeric_limits<T>::min());
    for (const T term : terms_) largest = std::max(largest, std::abs(term));
    inverseUnit_ = 1 / largest;
    for (const T term : terms_) squaresOfTerms_ += square(term);
    terms_.resize(terms_.size() + kWidest);
  }

  [[nodiscard]] PlainRun run(Deal deal) const {
    Accumulators sums;
    const std::vector<T> inTurns = deal.chunk > 1 ? termsInTurns(deal) : std::vector<T>();
    const std::vector<T>& terms = deal.chunk > 1 ? inTurns : terms_;
    // A vector that is wider than the registers is compared one element at a time.
    if (vectorUnit() == VectorUnit::kBaseline) {
      add<kWidest / 2>(terms, deal.lanes, sums);
    } else {
      vectorized([&] { add<kWidest>(terms, deal.lanes, sums); });
    }

    const auto [total, allSquares, peak] = vectorized([&] { return joined(deal.lanes, sums); });
    const long double unit = std::abs(static_cast<long double>(alphaAfter_)) / inverseUnit_;
    return {{deal.lanes, order_.isBackward, order_.scaling, deal.chunk},
            alphaAfter_ * total + addend_,
            formatOf(kPrecisionOf<T>).roundoff * (std::sqrt(allSquares) * unit + std::abs(addend_)),
            std::sqrt(peak) * unit + std::abs(addend_)};
  }

 private:
  static constexpr int kWidest = 32 / sizeof(T);

  // Of each lane: its sum so far, and the total and the largest of the squares of its partial sums.
  struct Accumulators {
    std::array<T, kMostLanes> partials, squares, peaks;
  };

  struct Joined {
    T total;
    double squares;
    T peak;
  };

  // Adds up the lanes. Only that is serial, so the statistics get a loop of their own.
  [[nodiscard]] Joined joined(int lanes, const Accumulators& sums) const {
    std::array<T, kMostLanes> totals;
    std::partial_sum(sums.partials.begin(), sums.partials.begin() + lanes, totals.begin());
    T peak = sums.peaks[0];
    double squares = squaresOfTerms_ + sums.squares[0];
#pragma omp simd reduction(+ : squares) reduction(max : peak)
    for (int lane = 1; lane < lanes; ++lane) {
      const T ofTotal = square(totals[lane]);
      const T larger = ofTotal > sums.peaks[lane] ? ofTotal : sums.peaks[lane];
      peak = larger > peak ? larger : peak;
      squares += sums.squares[lane] + (sums.partials[lane] != 0 ? ofTotal : 0);
    }
    return {totals[lanes - 1], squares, peak};
  }

  // Rearranged, and filled up with zeros, so that dealing them out one at a time gives each lane its chunks.
  [[nodiscard]] std::vector<T> termsInTurns(Deal deal) const {
    const Index round = Index{deal.lanes} * deal.chunk;
    const Index length = std::ssize(terms_) - kWidest;
    std::vector<T> turns(roundUp(length, round) + kWidest);
    for (Index first = 0; first < length; first += deal.chunk) {
      T* target = &turns[first / round * round + first % round / deal.chunk];
      const Index count = std::min<Index>(deal.chunk, length - first);
      for (Index i = 0; i < count; ++i) target[i * deal.lanes] = terms_[first + i];
    }
    return turns;
  }

  // In units of the largest term, where it cannot overflow.
  [[nodiscard]] T square(T value) const { return (value * inverseUnit_) * (value * inverseUnit_); }

  // A few lanes at a time, so that they stay in registers. Those past the last one take terms too, and are ignored.
  template <int kWidth>
  void add(const std::vector<T>& padded, int lanes, Accumulators& sums) const {
    using Vector [[gnu::vector_size(kWidth * sizeof(T))]] = T;
    const Index length = std::ssize(padded) - kWidest;
    for (int lane = 0; lane < lanes; lane += kWidth) {
      Vector partials = {lane == 0 ? start_ : 0};
      Vector squares = {};
      Vector peaks = {};
      for (Index first = lane; first < length; first += lanes) {
        Vector terms;
        std::memcpy(&terms, &padded[first], sizeof(Vector));
        partials += terms;
        const Vector rounded = (terms != 0 ? partials : 0) * inverseUnit_;
        const Vector squared = rounded * rounded;
        squares += squared;
        peaks = squared > peaks ? squared : peaks;
      }
      std::memcpy(&sums.partials[lane], &partials, sizeof(Vector));
      std::memcpy(&sums.squares[lane], &squares, sizeof(Vector));
      std::memcpy(&sums.peaks[lane], &peaks, sizeof(Vector));
    }
  }

  PlainOrder order_;
  std::vector<T> terms_;  // and kWidest zeros
  T start_ = 0;
  T alphaAfter_ = 1;
  T addend_ = 0;
  T inverseUnit_ = 1;
  double squaresOfTerms_ = 0;
};

// Returns whether `isEnough` was satisfied.
bool runWith(const Sum& sum, Precision precision, const std::vector<Deal>& deals,
             const std::function<bool(const PlainRun&)>& isEnough) {
  return !deals.empty() && withType(precision, [&]<class T>(T) {
    for (const Scaling scaling : scalingsOf(sum)) {
      for (const bool isBackward : {false, true}) {
        const Loop<T> loop(sum, scaling, isBackward);
        if (std::ranges::any_of(deals, [&](Deal deal) { return isEnough(loop.run(deal)); })) return true;
      }
    }
    return false;
  });
}

std::vector<Deal> singleDealsOf(const Sum& sum, bool areUsual) {
  // With a lane for each term, the sum is that of one lane again.
  const Index most = std::clamp<Index>(std::ssize(sum.terms) - 1, 1, kMostLanes);
  std::vector<Deal> deals;
  for (int lanes = 1; lanes <= most; ++lanes) {
    if (std::ranges::binary_search(kUsualLanes, lanes) == areUsual) deals.push_back({lanes});
  }
  return deals;
}

// As when warps take turns at the tiles of a sum. Shorter chunks err little more than that many times the lanes.
std::vector<Deal> chunkDealsOf(const Sum& sum) {
  constexpr int kShortestChunk = 4;
  constexpr int kLongestChunk = 1024;
  std::vector<Deal> deals;
  for (const int lanes : {2, 3, 4, 8, 16, 32, 64, 128, 256}) {
    for (int chunk = kShortestChunk; chunk <= kLongestChunk && lanes * chunk < std::ssize(sum.terms); chunk *= 2) {
      deals.push_back({lanes, chunk});
    }
  }
  return deals;
}

// One accumulator, under every other nesting of the sum's loops. Returns whether `isEnough` was satisfied.
bool runOtherNestings(const Sum& sum, Precision precision, const std::function<bool(const PlainRun&)>& isEnough) {
  Indices loops = sum.loops;
  std::erase(loops, 1);
  const Layout given = Layout::rowMajor(loops);
  if (loops.size() < 2 || given.count() != std::ssize(sum.terms)) return false;
  const auto isEnoughNested = [&](PlainRun run) {
    run.order.isNestedOtherwise = true;
    return isEnough(run);
  };
  Sum nested = sum;
  std::vector<int> nesting(loops.size());
  std::iota(nesting.begin(), nesting.end(), 0);
  while (std::ranges::next_permutation(nesting).found) {
    forEachElement<2>({Layout::packed(loops, nesting), given},
                      [&](const auto& at) { nested.terms[at[0]] = sum.terms[at[1]]; });
    if (runWith(nested, precision, {Deal{1}}, isEnoughNested)) return true;
  }
  return false;
}

}  // namespace

std::vector<Scaling> scalingsOf(const Sum& sum) {
  std::vector<Scaling> scalings = {Scaling::kOfSum};
  if (significantBits(sum.alpha) > 1) scalings.push_back(Scaling::kOfTerms);
  if (sum.beta * sum.addend != 0 || sum.bias != 0) scalings.push_back(Scaling::kOntoOld);
  return scalings;
}

void runPlainOrders(const Sum& sum, Precision precision, Lanes lanes,
                    const std::function<bool(const PlainRun&)>& isEnough) {
  if (runWith(sum, precision, singleDealsOf(sum, true), isEnough) || lanes == Lanes::kUsual) return;
  if (runOtherNestings(sum, precision, isEnough) || runWith(sum, precision, chunkDealsOf(sum), isEnough)) return;
  runWith(sum, precision, singleDealsOf(sum, false), isEnough);
}

bool cancelsAsRandomSignsDo(const Sum& sum, Precision precision) {
  const long double furthest = kFurthestRandomWalk * magnitudesOf(sum).euclidean;
  bool strays = false;
  runPlainOrders(sum, precision, Lanes::kAll, [&](const PlainRun& run) { return strays = !(run.peak <= furthest); });
  return !strays;
}

bool overflowsInAPlainOrder(const Sum& sum, Precision precision, const Format& range) {
  const long double largest = range.largest * (sum.alpha == 0 ? 1 : std::min(std::abs(sum.alpha), 1.0));
  bool overflows = false;
  runPlainOrders(sum, precision, Lanes::kUsual, [&](const PlainRun& run) {
    return overflows = !std::isfinite(run.value) || (range.precision != precision && run.peak > largest);
  });
  return overflows;
}

void Yardstick::add(const PlainRun& run, long double exact) {
  if (!std::isfinite(run.value) || !std::isfinite(run.noise)) return;  // that order overflows
  error = std::max(error, std::abs(run.value - exact));
  noise = std::max(noise, run.noise);
}

Yardstick yardstickOf(const Sum& sum, Precision precision, long double exact, Lanes lanes) {
  Yardstick yardstick;
  runPlainOrders(sum, precision, lanes, [&](const PlainRun& run) {
    yardstick.add(run, exact);
    return false;
  });
  return yardstick;
}

}  // namespace gpuconform
