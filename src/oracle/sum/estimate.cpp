#include "src/oracle/sum/estimate.h"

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

template <int kPower>
double weightOf(double value) {
  return kPower == 0 ? static_cast<double>(value != 0) : finiteMagnitude(value);
}

template <int kPower, class T>
void raise(const T* values, Index count, double inverseUnit, float* powers) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const T magnitude = finiteMagnitude(values[i]);
    const double scaled = magnitude * inverseUnit;
    powers[i] =
        kPower == 0 ? (magnitude > 0 ? 1.0F : 0.0F) : static_cast<float>(kPower == 2 ? scaled * scaled : scaled);
  }
}

// |value|^power of a factor, in float. Dividing by `unit`, the largest magnitude, rules out overflow.
struct Rescaled {
  Array powers;
  double unit;
};

template <int kPower>
Rescaled rescaled(const Array& factor) {
  const double unit = kPower == 0 ? 1 : std::max(surveyOf(factor).largest, std::numeric_limits<double>::min());
  Array powers = factor.blank(Precision::kFloat);
  withType(factor.precision(), [&]<class T>(T) {
    forEachBlock(factor.size(), [&](Index begin, Index end) {
      vectorized(
          [&] { raise<kPower>(factor.storage<T>() + begin, end - begin, 1 / unit, powers.storage<float>() + begin); });
    });
  });
  return {std::move(powers), unit};
}

template <int kPower, class Result>
void takeRoots(const float* sums, Index count, double unit, Result* roots) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) roots[i] = static_cast<Result>(unit * (kPower == 2 ? std::sqrt(sums[i]) : sums[i]));
}

// The norm of two parts; hypot is too slow for every element.
template <int kPower>
double combined(double first, double second) {
  if (kPower < 2 || first == 0 || second == 0) return first + second;
  const double larger = std::max(first, second);
  const double ratio = std::min(first, second) / larger;
  return larger * std::sqrt(1 + ratio * ratio);
}

// What lies in a gap is no element, so an array with gaps gets no answer from a survey of its storage.
bool isFull(const Array& array) {
  return !array.pattern() && !array.layout().hasGaps() && surveyOf(array).nonzero == array.size();
}

// Sums of |left * right|^power, in units of `unit`^power.
template <int kPower>
Rescaled productOfPowers(const SumReference& reference) {
  const Factors factors = reference.factors();
  if (kPower == 0 && isFull(factors.left) && isFull(factors.right)) {
    if (std::optional<Array> counts = unevenTermCountsOf(reference.anyCase())) return {std::move(*counts), 1};
  }
  const Rescaled left = rescaled<kPower>(factors.left);
  const Rescaled right = reference.operands().size() == 2 ? left : rescaled<kPower>(factors.right);
  const Factors powers = {left.powers, right.powers};
  const auto* spgemm = partOf<Spgemm>(reference.anyCase());
  std::optional<Array> dense =
      spgemm != nullptr ? multiplyAsDense(*spgemm, powers, reference.expected()) : std::nullopt;
  return {dense ? std::move(*dense) : productOf(reference.anyCase(), powers), left.unit * right.unit};
}

template <int kPower>
Array estimate(const SumReference& reference) {
  using Result = std::conditional_t<kPower == 0, float, double>;
  const SumOp& op = reference.op();
  const Rescaled product = productOfPowers<kPower>(reference);
  const double unit = weightOf<kPower>(op.alpha * product.unit);

  Array result = reference.expected().blank(kPrecisionOf<Result>);
  auto* values = result.storage<Result>();
  forEachBlock(result.size(), [&](Index begin, Index end) {
    vectorized([&] { takeRoots<kPower>(product.powers.storage<float>() + begin, end - begin, unit, values + begin); });
  });
  if (op.beta != 0) {
    const Array& old = reference.oldOutput();
    withType(old.precision(), [&]<class T>(T) {
      forEachElement<2>({result.layout(), old.layout()}, [&, addends = old.storage<T>()](const auto& at) {
        values[at[0]] =
            static_cast<Result>(combined<kPower>(values[at[0]], weightOf<kPower>(op.beta * addends[at[1]])));
      });
    });
  }
  if (const auto fill = reference.output().fill) {
    forEachBlock(result.size(), [&](Index begin, Index end) {
      forEachFillPart(*fill, result.layout(), begin, end, [&](Index first, Index last, bool isInside) {
        if (!isInside) std::fill(values + first, values + last, Result{0});
      });
    });
  }
  if (isSelfProduct(reference.anyCase())) {
    for (const Index position : diagonalOf(result)) values[position] = 0;
  }
  return result;
}

}  // namespace

Array estimateSums(const SumReference& reference, int power) {
  if (power == 0) return estimate<0>(reference);
  return power == 1 ? estimate<1>(reference) : estimate<2>(reference);
}

bool hasEveryTerm(const SumReference& reference) {
  const SumOp& op = reference.op();
  const auto& operands = reference.operands();
  return op.alpha != 0 && !unevenTermCountsOf(reference.anyCase()) &&
         std::all_of(operands.begin(), operands.end() - (op.beta == 0 ? 1 : 0), isFull);
}

}  // namespace gpuconform
