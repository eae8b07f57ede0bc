#include "src/oracle/sum/product_scales.h"

#include <algorithm>

#include "src/ops/triangle.h"
#include "src/oracle/sum/sum_reference.h"
#include "src/oracle/survey.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"
#include "src/tensor/walk.h"

namespace gpuconform {
namespace {

Survey surveyOf(const Array& array) {
  return withType(array.precision(), [&]<class T>(T) {
    return sumBlocks(array.size(), [&](Index begin, Index end) {
      return vectorized([&] { return surveyBlock(array.storage<T>() + begin, end - begin); });
    });
  });
}

// What lies in a gap is no element, so an array with gaps gets no answer from a survey of its storage.
bool hasNoZero(const Array& array) {
  const bool hasGaps = array.layout().span() > array.layout().count();  // a bias spans less
  return !array.pattern() && !hasGaps && surveyOf(array).nonzero == array.size();
}

template <class From, class To, class Function>
void transformAll(const From* from, Index count, To* to, Function function) {
  forEachBlock(count, [&](Index begin, Index end) {
    vectorized([=] {
#pragma omp simd
      for (Index i = begin; i < end; ++i) to[i] = static_cast<To>(function(from[i]));
    });
  });
}

// `weigh(magnitude)` for each value of a factor. One that is not finite counts as zero.
template <class Weigh>
Array weightsOf(const Array& factor, Weigh weigh) {
  Array weights = factor.blank(Precision::kFloat);
  withType(factor.precision(), [&]<class T>(T) {
    transformAll(factor.storage<T>(), factor.size(), weights.storage<float>(),
                 [=](T value) { return weigh(finiteMagnitude(value)); });
  });
  return weights;
}

// Replaces each figure of the products by `join(figure, addend)`, for each addend.
template <class Figure, class Join>
void joinAddends(const SumReference& reference, const Array& figures, Join join) {
  auto* values = figures.storage<Figure>();
  for (const Addend& addend : reference.addends()) {
    forEachElement<2>({figures.layout(), addend.values.layout()}, [&](const auto& at) {
      values[at[0]] = static_cast<Figure>(join(values[at[0]], addend.factor * addend.values[at[1]]));
    });
  }
}

template <class Figure>
void clearWhereUnknown(const SumReference& reference, const Array& figures) {
  auto* values = figures.storage<Figure>();
  if (const auto fill = reference.output().fill) {
    forEachBlock(figures.size(), [&](Index begin, Index end) {
      forEachFillPart(*fill, figures.layout(), begin, end, [&](Index first, Index last, bool isInside) {
        if (!isInside) std::fill(values + first, values + last, Figure{0});
      });
    });
  }
  if (isSelfProduct(reference.anyCase())) {
    for (const Index position : diagonalOf(figures)) values[position] = 0;
  }
}

// The magnitudes of a factor or their squares, in units of the largest, where no product overflows.
struct Rescaled {
  Array weights;
  double unit;
};

Rescaled rescaled(const Array& factor, Norm norm) {
  const double unit = std::max(surveyOf(factor).largest, std::numeric_limits<double>::min());
  const auto weigh = [inverse = 1 / unit, isSquared = norm == Norm::kEuclidean](double magnitude) {
    const double scaled = magnitude * inverse;
    return isSquared ? scaled * scaled : scaled;
  };
  return {weightsOf(factor, weigh), unit};
}

// The norm of two parts. std::hypot is too slow for every element.
double normOf(Norm norm, double first, double second) {
  if (norm == Norm::kAbsolute || first == 0 || second == 0) return first + second;
  const double larger = std::max(first, second);
  const double ratio = std::min(first, second) / larger;
  return larger * std::sqrt(1 + ratio * ratio);
}

Array countProducts(const SumReference& reference) {
  const auto [left, right] = reference.factors();
  if (hasNoZero(left) && hasNoZero(right)) {
    if (std::optional<Array> counts = unevenTermCountsOf(reference.anyCase())) return std::move(*counts);
  }
  const auto isNonzero = [](double magnitude) { return magnitude > 0 ? 1.0 : 0.0; };
  return productOf(reference.anyCase(), {weightsOf(left, isNonzero), weightsOf(right, isNonzero)});
}

}  // namespace

Array estimateScales(const SumReference& reference, Norm norm) {
  const Factors& factors = reference.factors();
  const Rescaled left = rescaled(factors.left, norm);
  const auto [first, second] = factorIndicesOf(operandsOf(reference.anyCase()));
  const Rescaled right = first == second ? left : rescaled(factors.right, norm);
  const Array sums = productOf(reference.anyCase(), {left.weights, right.weights});

  Array scales = reference.expected().blank(Precision::kDouble);
  const double unit = finiteMagnitude(reference.op().alpha * (left.unit * right.unit));
  transformAll(
      sums.storage<float>(), sums.size(), scales.storage<double>(),
      [unit, isSquared = norm == Norm::kEuclidean](float sum) { return unit * (isSquared ? std::sqrt(sum) : sum); });
  joinAddends<double>(reference, scales,
                      [norm](double scale, double addend) { return normOf(norm, scale, finiteMagnitude(addend)); });
  clearWhereUnknown<double>(reference, scales);
  return scales;
}

Array countTerms(const SumReference& reference) {
  Array counts = countProducts(reference);
  if (reference.op().alpha == 0) std::fill_n(counts.storage<float>(), counts.size(), 0.0F);
  joinAddends<float>(reference, counts, [](double count, double addend) { return count + (addend != 0 ? 1 : 0); });
  clearWhereUnknown<float>(reference, counts);
  return counts;
}

bool hasEveryTerm(const SumReference& reference) {
  const auto [left, right] = reference.factors();
  return reference.op().alpha != 0 && !unevenTermCountsOf(reference.anyCase()) && hasNoZero(left) && hasNoZero(right) &&
         std::ranges::all_of(reference.addends(), hasNoZero, &Addend::values);
}

}  // namespace gpuconform
