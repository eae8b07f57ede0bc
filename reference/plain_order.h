#pragma once

#include <functional>

#include "reference/sum.h"

namespace gpuconform {

inline constexpr std::array kUsualLanes = {1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 256};
inline constexpr int kMostLanes = 1024;

/// Where a plain loop applies alpha and beta.
enum class Scaling : std::uint8_t {
  kOfSum,
  kOfTerms,  ///< then even a sum of ones rounds at every step
  kOntoOld,  ///< the terms are added to beta times the old value, as in Netlib's BLAS
};

/// Those that make a difference to `sum`.
std::vector<Scaling> scalingsOf(const Sum& sum);

/// A way to add up a sum: its terms are dealt out to `lanes` accumulators, `chunk` at a time. These are added at the
/// end.
struct PlainOrder {
  int lanes = 1;
  bool isBackward = false;
  Scaling scaling = Scaling::kOfSum;
  int chunk = 1;
  bool isNestedOtherwise = false;  ///< than Sum::loops

  bool operator==(const PlainOrder&) const = default;
};

struct PlainRun {
  PlainOrder order;
  double value;
  long double noise;  ///< u sqrt(sum of t^2 + sum of partial sums^2): its error, if the roundings are independent
  long double peak;   ///< the largest size of a partial sum
};

/// Periodic data hurts only the orders that are in step with it, so chunks and all lanes up to kMostLanes may be
/// needed. They take 100 times as long.
enum class Lanes : std::uint8_t { kUsual, kAll };

/// Adds up `sum` in one plain order after another, the usual ones first, until `isEnough` says so.
void runPlainOrders(const Sum& sum, Precision precision, Lanes lanes,
                    const std::function<bool(const PlainRun&)>& isEnough);

/// Or leaves `range` on the way, before or after alpha.
bool overflowsInAPlainOrder(const Sum& sum, Precision precision, const Format& range);

/// Whether no plain order takes a partial sum further than random signs would.
bool cancelsAsRandomSignsDo(const Sum& sum, Precision precision);

/// How far from the exact value plain orders land. Each figure is the largest of any order.
struct Yardstick {
  long double error = 0;
  long double noise = 0;

  void add(const PlainRun& run, long double exact);
  [[nodiscard]] long double length() const { return std::max(error, noise); }
};
Yardstick yardstickOf(const Sum& sum, Precision precision, long double exact, Lanes lanes);

}  // namespace gpuconform
