#include "src/oracle/result_size.h"

#include <algorithm>
#include <cmath>
#include <functional>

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
  return {all.largest, static_cast<double>(std::sqrt(all.squares / std::max(all.count, 1.0)))};
}

std::optional<double> bitsInCommon(const Array& expected, const Array& actual, Precision type) {
  if (formatOf(type).isInteger() || actual.size() != expected.size()) return std::nullopt;
  const Array right = widened(expected);
  const Array given = converted(actual, right.precision());
  const Array errors = right.blank(right.precision());
  withType(right.precision(), [&]<class T>(T) {
    forEachBlock(right.size(), [&](Index begin, Index end) {
      std::transform(given.storage<T>() + begin, given.storage<T>() + end, right.storage<T>() + begin,
                     errors.storage<T>() + begin, std::minus());
    });
  });
  const double size = sizeOfResult(right).rms;
  if (size == 0) return std::nullopt;
  return std::clamp<double>(std::log2(size / sizeOfResult(errors).rms), 0, formatOf(type).bits);
}

}  // namespace gpuconform
