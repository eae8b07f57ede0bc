#pragma once

#include <functional>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// The most by which rounding is taken to enlarge a partial sum, where the question is whether it overflows.
inline constexpr double kGrowthByRounding = 1.01;

struct Term {
  double left;
  double right;
};

/// The terms of a sum that have a subnormal factor of a narrow type, which no longer shows once it is scaled.
struct SubnormalTerms {
  double count = 0;
  long double size = 0;               ///< of all together, without alpha
  long double largestAsIfNormal = 0;  ///< of any, with the smallest normal number in place of that factor
};

/// One output element, spelled out: alpha * sum(left * right) + beta * addend + bias. The factors include their scales.
/// Nothing here uses Eigen.
struct Sum {
  std::vector<Term> terms;
  double alpha = 1;
  double beta = 0;
  double addend = 0;

  /// Whether a NaN or an infinity meets a zero that is no term: padding, an unstored zero, or alpha = 0.
  /// An implementation may or may not multiply the two.
  bool mayBeNan = false;
  /// Whether one lies anywhere in the channel, or the image, that the sum draws on.
  bool isNearNonfinite = false;

  /// The lengths of the nested loops that give the terms, the outermost first, if there are several.
  Indices loops = {};
  double bias = 0;
  SubnormalTerms subnormals = {};

  [[nodiscard]] Sum withProductsAddingUpTo(double total) const {
    return {.terms = {{total, 1}}, .alpha = alpha, .beta = beta, .addend = addend, .bias = bias};
  }

  void meetImplicitZero(double value) { mayBeNan = mayBeNan || !std::isfinite(value); }
};

/// Adds the terms of the output element at some coordinates to a sum.
using TermSource = std::function<void(const Indices& coordinates, Sum& sum)>;

/// The sizes of a sum's finite terms t, alpha and the addend included. A long double has the range to hold them.
struct Magnitudes {
  long double absolute = 0;   ///< L = sum |t|
  long double euclidean = 0;  ///< Q = sqrt(sum t^2)
  Index nonzero = 0;
};

Magnitudes magnitudesOf(const Sum& sum);

/// Neumaier's summation.
class CompensatedSum {
 public:
  void add(long double term) {
    const long double next = total_ + term;
    if (std::isfinite(next))
      lost_ += std::abs(total_) >= std::abs(term) ? (total_ - next) + term : (term - next) + total_;
    total_ = next;
  }

  [[nodiscard]] long double value() const { return total_ + lost_; }

 private:
  long double total_ = 0;
  long double lost_ = 0;
};

/// The value, with an error below 2^-63 L.
long double exactValue(const Sum& sum);

/// The value as a plain loop in `precision` computes it, with the terms dealt out to `lanes` accumulators.
double plainSum(const Sum& sum, Precision precision, int lanes);

/// Whether some order of operations goes beyond `largest`.
bool mayOverflow(const Sum& sum, double largest);
/// Whether a random order may, as that of atomic additions is.
bool mayStrayBeyond(const Sum& sum, double largest);
/// Whether an overflow can end in `value`: an infinity needs enough terms of its sign, and NaN of either.
bool mayOverflowTo(double value, const Sum& sum, double largest);

/// In units of Q. By Hoeffding's inequality, a partial sum of random signs passes it with a chance below 2 exp(-32).
inline constexpr int kFurthestRandomWalk = 8;

/// Which steps of a sum may round, in any order of operations, fused or not.
enum class Roundings : std::uint8_t { kNone, kLastOnly, kSeveral };
/// With `randomSigns`, orders whose chance is below 1e-13 do not count.
Roundings roundingsOf(const Sum& sum, const Format& format, bool randomSigns = false);

/// The largest power of two that all terms are multiples of. They must be finite.
long double quantumOf(const Sum& sum);

/// Whether every order gives the same bits.
inline bool isOrderFree(const Sum& sum, Precision precision, bool randomSigns = false) {
  return roundingsOf(sum, formatOf(precision), randomSigns) != Roundings::kSeveral;
}

/// For a sum of two terms: whether Kahan's summation can give `value`. Its correction is inexact if the larger term
/// comes second, so it may move a sum that was rounded correctly.
bool isKahanSumOfTwo(const Sum& sum, Precision precision, double value);

}  // namespace gpuconform
