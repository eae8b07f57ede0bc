#include "src/oracle/result_size.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "src/oracle/survey.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

struct Moments {
  double largest = 0;
  long double squares = 0;
  double count = 0;

  void operator+=(const Moments& other) {
    largest = std::max(largest, other.largest);
    squares += other.squares;
    count += other.count;
  }

  [[nodiscard]] double rms() const { return static_cast<double>(std::sqrt(squares / std::max(count, 1.0))); }
};

struct BothMoments {
  Moments ofResult;
  Moments ofErrors;

  void operator+=(const BothMoments& other) {
    ofResult += other.ofResult;
    ofErrors += other.ofErrors;
  }
};

template <class T>
Moments momentsOf(const T* values, Index size) {
  const double largest = surveyBlock(values, size).largest;
  const double unit = std::max(largest, std::numeric_limits<double>::min());  // in which no square overflows
  const double inverseUnit = 1 / unit;
  double squares = 0;
  double count = 0;
#pragma omp simd reduction(+ : squares, count)
  for (Index i = 0; i < size; ++i) {
    const double scaled = finiteMagnitude(values[i]) * inverseUnit;
    squares += scaled * scaled;
    count += std::abs(values[i]) <= std::numeric_limits<T>::max() ? 1 : 0;
  }
  return {largest, static_cast<long double>(squares) * unit * unit, count};
}

}  // namespace

ResultSize sizeOfResult(const Array& result) {
  const Array values = widened(result);
  const Moments all = withType(values.precision(), [&]<class T>(T) {
    return sumBlocks(values.size(), [&](Index begin, Index end) {
      return vectorized([&] { return momentsOf(values.storage<T>() + begin, end - begin); });
    });
  });
  return {all.largest, all.rms()};
}

std::optional<double> bitsInCommon(const Array& expected, const Array& actual, Precision type) {
  if (formatOf(type).isInteger() || actual.size() != expected.size()) return std::nullopt;
  constexpr Index kAtOnce = 2048;  // which stay in the cache, as whole copies of the two would not
  const BothMoments all = sumBlocks(expected.size(), [&](Index begin, Index end) {
    BothMoments ofBlock;
    std::array<double, kAtOnce> right;
    std::array<double, kAtOnce> errors;
    for (; begin < end; begin += kAtOnce) {
      const Index count = std::min(kAtOnce, end - begin);
      expected.read(begin, std::span(right).first(count));
      actual.read(begin, std::span(errors).first(count));
      ofBlock += vectorized([&] {
#pragma omp simd
        for (Index i = 0; i < count; ++i) errors[i] -= right[i];
        return BothMoments{momentsOf(right.data(), count), momentsOf(errors.data(), count)};
      });
    }
    return ofBlock;
  });
  if (all.ofResult.rms() == 0) return std::nullopt;
  return std::clamp<double>(std::log2(all.ofResult.rms() / all.ofErrors.rms()), 0, formatOf(type).bits);
}

}  // namespace gpuconform
