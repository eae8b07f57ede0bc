#include "reference/sum.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace gpuconform {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "judging double needs a wider type");

// Calls `function(scale, left, right)` for each term, the addend and the bias being two more.
template <class Function>
void forEachTerm(const Sum& sum, Function function) {
  for (const Term& term : sum.terms) function(sum.alpha, term.left, term.right);
  if (sum.beta != 0) function(sum.beta, sum.addend, 1.0);
  if (sum.bias != 0) function(1.0, sum.bias, 1.0);
}

long double productOf(long double scale, double left, double right) { return scale * left * right; }

long double lowestBitOf(double scale, double left, double right) {
  return productOf(lowestBit(scale), lowestBit(left), lowestBit(right));
}

// Of `size` after alpha is applied, and before.
long double largerAroundAlpha(const Sum& sum, long double size) {
  return sum.alpha == 0 ? size : std::max(size, size / std::abs(sum.alpha));
}

}  // namespace

Magnitudes magnitudesOf(const Sum& sum) {
  Magnitudes magnitudes;
  forEachTerm(sum, [&](double scale, double left, double right) {
    const long double term = std::abs(productOf(scale, left, right));
    if (term == 0 || !std::isfinite(term)) return;
    magnitudes.absolute += term;
    magnitudes.euclidean += term * term;
    ++magnitudes.nonzero;
  });
  magnitudes.euclidean = std::sqrt(magnitudes.euclidean);
  return magnitudes;
}

long double exactValue(const Sum& sum) {
  CompensatedSum total;
  forEachTerm(sum, [&](double scale, double left, double right) { total.add(productOf(scale, left, right)); });
  return total.value();
}

double plainSum(const Sum& sum, Precision precision, int lanes) {
  return withType(precision, [&]<class T>(T) -> double {
    std::vector<T> partial(lanes);
    int next = 0;
    for (const Term& term : sum.terms) {
      partial[next] += static_cast<T>(term.left) * static_cast<T>(term.right);
      if (++next == lanes) next = 0;
    }
    T total = 0;
    for (const T lane : partial) total += lane;
    const T scaled = static_cast<T>(sum.alpha) * total + static_cast<T>(sum.beta) * static_cast<T>(sum.addend);
    return sum.bias == 0 ? scaled : scaled + static_cast<T>(sum.bias);
  });
}

bool mayOverflow(const Sum& sum, double largest) {
  return largerAroundAlpha(sum, magnitudesOf(sum).absolute) > largest;
}

bool mayStrayBeyond(const Sum& sum, double largest) {
  const long double reach = std::abs(exactValue(sum)) + kFurthestRandomWalk * magnitudesOf(sum).euclidean;
  return largerAroundAlpha(sum, reach) > largest;
}

bool mayOverflowTo(double value, const Sum& sum, double largest) {
  if (std::isfinite(value)) return false;
  long double positive = 0;
  long double negative = 0;
  forEachTerm(sum, [&](double scale, double left, double right) {
    const long double term = productOf(scale, left, right);
    if (std::isfinite(term)) (term > 0 ? positive : negative) += std::abs(term);
  });
  const long double reach = std::max(value < 0 ? 0 : positive, value > 0 ? 0 : negative);
  return kGrowthByRounding * largerAroundAlpha(sum, reach) > largest;
}

long double quantumOf(const Sum& sum) {
  long double quantum = HUGE_VALL;
  forEachTerm(sum, [&](double scale, double left, double right) {
    if (productOf(scale, left, right) != 0) quantum = std::min(quantum, lowestBitOf(scale, left, right));
  });
  return quantum;
}

Roundings roundingsOf(const Sum& sum, const Format& format, bool randomSigns) {
  const long double room = 1 / static_cast<long double>(format.roundoff);
  long double quantum = HUGE_VALL;
  bool termsAreRepresentable = true;
  bool roundsTwice = false;
  bool isFinite = true;
  Index nonzero = 0;
  long double absolute = 0;
  long double squares = 0;
  bool hasRoom = true;
  const auto isSettled = [&] { return nonzero > 2 && !(termsAreRepresentable && hasRoom); };
  forEachTerm(sum, [&](double scale, double left, double right) {
    if (isSettled()) return;  // soon, on most data
    const long double term = std::abs(productOf(scale, left, right));
    isFinite = isFinite && std::isfinite(term);
    if (term == 0 || !isFinite) return;
    ++nonzero;
    const long double lowest = lowestBitOf(scale, left, right);
    quantum = std::min(quantum, lowest);
    absolute += term;
    squares += term * term;
    const long double largestPartialSum = room * quantum;
    hasRoom =
        absolute <= largestPartialSum || (randomSigns && kFurthestRandomWalk * std::sqrt(squares) <= largestPartialSum);
    if (term < room * lowest) return;
    termsAreRepresentable = false;
    roundsTwice = roundsTwice || std::min({significantBits(scale), significantBits(left), significantBits(right)}) > 1;
  });
  if (!isFinite || isSettled() || quantum < format.smallestSubnormal || mayOverflow(sum, format.largest)) {
    return Roundings::kSeveral;
  }
  if (hasRoom) return Roundings::kNone;
  // Alpha may multiply two products one by one or after they are added.
  const bool hasAddend = sum.beta * sum.addend != 0;
  const bool isOneAddition = nonzero == 2 && termsAreRepresentable && (hasAddend || significantBits(sum.alpha) == 1);
  return (nonzero == 1 && !roundsTwice) || isOneAddition ? Roundings::kLastOnly : Roundings::kSeveral;
}

bool isKahanSumOfTwo(const Sum& sum, Precision precision, double value) {
  return withType(precision, [&]<class T>(T) {
    std::vector<T> terms;
    forEachTerm(sum, [&](double scale, double left, double right) {
      if (const auto term = static_cast<T>(productOf(scale, left, right)); term != 0) terms.push_back(term);
    });
    if (terms.size() != 2) return false;
    const auto canGive = [&](T first, T second) {
      T total = first;
      T excess = 0;
      // Each zero that follows applies the correction, as does a last step that subtracts it.
      for (const T term : {second, T{0}, T{0}, T{0}}) {
        const T corrected = term - excess;
        const T next = total + corrected;
        excess = (next - total) - corrected;
        total = next;
        if (total == value) return true;
      }
      return false;
    };
    return canGive(terms[0], terms[1]) || canGive(terms[1], terms[0]);
  });
}

}  // namespace gpuconform
