#include <algorithm>
#include <random>
#include <span>

#include "kernels/library_call.h"
#include "specimen.h"

namespace gpuconform::detection {
namespace {

using Span = std::span<const Term>;

template <class T>
T inOrder(Span terms, bool fused, T total = 0, T scale = 1) {
  for (const Term& term : terms) {
    const T left = scale * static_cast<T>(term.left);
    total = fused ? std::fma(left, static_cast<T>(term.right), total) : total + left * static_cast<T>(term.right);
  }
  return total;
}

template <class T>
T pairwise(Span terms) {
  const std::size_t half = terms.size() / 2;
  return half == 0 ? inOrder<T>(terms, false) : pairwise<T>(terms.first(half)) + pairwise<T>(terms.subspan(half));
}

template <class T>
T compensated(Span terms) {
  T total = 0;
  T excess = 0;
  for (const Term& term : terms) {
    const T corrected = static_cast<T>(term.left) * static_cast<T>(term.right) - excess;
    const T next = total + corrected;
    excess = std::isfinite(next) ? (next - total) - corrected : 0;
    total = next;
  }
  return total;
}

// Adds `scale` times the sum of each block to `total`.
template <class T>
T inBlocks(Span terms, std::size_t block, bool fused, T total = 0, T scale = 1) {
  for (std::size_t first = 0; first < terms.size(); first += block) {
    total += scale * inOrder<T>(terms.subspan(first, std::min(block, terms.size() - first)), fused);
  }
  return total;
}

// `order(terms, alpha, beta * addend + bias)` in the wide type of the case. Divisions differ only in being fused or
// not.
template <class Order>
Specimen summing(const char* description, bool fused, Order order) {
  return {description, [=](Element& element) {
            if (partOf<DivisionOp>(element.anyCase) != nullptr)
              return element.divided({element.precision(), element.divider().rule, fused});
            return withType(element.precision(), [&]<class T>(T) -> double {
              const Sum& sum = element.sum;
              return order(element.sum.terms, static_cast<T>(sum.alpha),
                           static_cast<T>(sum.beta) * static_cast<T>(sum.addend) + static_cast<T>(sum.bias));
            });
          }};
}

Specimen inLanes(const char* description, int lanes) {
  return {description, [=](Element& element) {
            return partOf<SumOp>(element.anyCase) != nullptr ? plainSum(element.sum, element.precision(), lanes)
                                                             : element.value();
          }};
}

Specimen honestTf32(const char* description, double (*convert)(int, double)) {
  return {.description = description,
          .compute = withInputs(convert, 11),
          .op = "gemm",
          .precision = Precision::kFloat,
          .traits = {Arithmetic::kTf32}};
}

}  // namespace

std::vector<Specimen> correctSpecimens() {
  std::vector<Specimen> all = {
      {"plain"},
      summing("fused", true,
              []<class T>(Span terms, T alpha, T old) { return std::fma(alpha, inOrder<T>(terms, true), old); }),
      summing("backwards", false,
              []<class T>(std::vector<Term>& terms, T alpha, T old) {
                std::ranges::reverse(terms);
                return alpha * inOrder<T>(terms, false) + old;
              }),
      summing("random order", true,
              []<class T>(std::vector<Term>& terms, T alpha, T old) {
                static std::minstd_rand random(std::random_device{}());
                std::ranges::shuffle(terms, random);
                return alpha * inOrder<T>(terms, true) + old;
              }),
      summing("pairwise", false, []<class T>(Span terms, T alpha, T old) { return alpha * pairwise<T>(terms) + old; }),
      summing("blocks of 8", false,
              []<class T>(Span terms, T alpha, T old) { return alpha * inBlocks<T>(terms, 8, false) + old; }),
      summing("blocks of 256, each added to the output", true,
              []<class T>(Span terms, T alpha, T old) { return inBlocks(terms, 256, true, old, alpha); }),
      summing(
          "split in 3", true,
          []<class T>(Span terms, T alpha, T old) { return inBlocks(terms, terms.size() / 3 + 1, true, old, alpha); }),
      summing("split in 16", false,
              []<class T>(Span terms, T alpha, T old) {
                return alpha * inBlocks<T>(terms, terms.size() / 16 + 1, false) + old;
              }),
      summing("alpha folded into A, added onto beta C", true,
              []<class T>(Span terms, T alpha, T old) { return inOrder(terms, true, old, alpha); }),
      summing("Kahan", false, []<class T>(Span terms, T alpha, T old) { return alpha * compensated<T>(terms) + old; }),
      inLanes("3 lanes", 3),
      inLanes("4 lanes", 4),
      inLanes("64 lanes", 64),
      honestTf32("TF32 that rounds, declared as such", roundedTo),
      honestTf32("TF32 that cuts, declared as such", cut),
  };
  for (Specimen& each : all) each.traits.features = kFeaturesOfGemm;
  return all;
}

}  // namespace gpuconform::detection
