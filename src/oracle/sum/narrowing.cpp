#include "src/oracle/sum/narrowing.h"

#include <algorithm>

#include "src/ops/arithmetic_class.h"

namespace gpuconform {

long double errorOfNarrowInputs(const Sum& sum, int bits, double smallestNormal) {
  const auto errorOfSide = [&](double Term::* side, double Term::* other) {
    long double largest = 0;
    for (const Rounding rounding : {Rounding::kNearestEven, Rounding::kNearestAway, Rounding::kTowardZero}) {
      long double error = 0;
      for (const Term& term : sum.terms) {
        const double change = narrowed(term.*side, bits, rounding, smallestNormal) - term.*side;
        error += static_cast<long double>(change) * term.*other;
      }
      largest = std::max(largest, std::abs(error));
    }
    return largest;
  };
  return std::abs(sum.alpha) * (errorOfSide(&Term::left, &Term::right) + errorOfSide(&Term::right, &Term::left));
}

long double flushedPartOf(const Sum& sum, double smallestNormal) {
  long double part = 0;
  for (const Term& term : sum.terms) {
    if (std::min(std::abs(term.left), std::abs(term.right)) < smallestNormal) {
      part += static_cast<long double>(term.left) * term.right;
    }
  }
  return sum.alpha * part + (std::abs(sum.addend) < smallestNormal ? sum.beta * sum.addend : 0);
}

bool exceeds(const Sum& sum, double largest) {
  long double product = 0;
  for (const Term& term : sum.terms) {
    if (std::max(std::abs(term.left), std::abs(term.right)) > largest) return true;
    product += static_cast<long double>(term.left) * term.right;
  }
  return std::abs(product) > largest || std::abs(sum.addend) > largest || std::abs(exactValue(sum)) > largest;
}

long double pathLengthOf(const Sum& sum) {
  const auto walk = [](auto first, const auto& last) {
    long double partial = 0;
    long double length = 0;
    for (; first != last; ++first) {
      const long double term = static_cast<long double>(first->left) * first->right;
      partial += term;
      if (term != 0) length += std::abs(partial);
    }
    return length;
  };
  const std::vector<Term>& terms = sum.terms;
  return std::abs(sum.alpha) * std::max(walk(terms.begin(), terms.end()), walk(terms.rbegin(), terms.rend()));
}

double throughHalf(double value) {
  const double rounded = narrowed(value, kHalfFormat.bits, Rounding::kNearestEven, kHalfFormat.smallestNormal);
  return std::abs(rounded) > kHalfFormat.largest ? std::copysign(HUGE_VAL, value) : rounded;
}

std::string likeness(int bits) {
  if (bits == formatOf(Precision::kBfloat16).bits) return ", as bfloat16 does";
  if (bits == kTf32Bits) return ", as TF32 and half do";
  return bits == formatOf(Precision::kFloat).bits ? ": double through float" : "";
}

}  // namespace gpuconform
