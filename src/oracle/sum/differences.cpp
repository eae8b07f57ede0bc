#include "src/oracle/sum/differences.h"

#include "src/oracle/sum/chunks.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

template <class T>
bool areEqual(const T* actual, const T* expected, Index count) {
  T unequal = 0;
#pragma omp simd reduction(+ : unequal)
  for (Index i = 0; i < count; ++i) unequal += actual[i] == expected[i] ? T{0} : T{1};
  return unequal == 0;
}

}  // namespace

bool isAsExpected(const Reference& reference, const Array& actual, Index position) {
  const double value = actual[position];
  return sameValue(value, reference.expected()[position]) && !(std::isnan(value) && actual.isPoisoned(position));
}

PositionSet findDifferences(const Reference& reference, const Array& actual) {
  PositionSet differences(actual.size());
  const auto compareChunk = [&](Index first, Index count) {
    const bool isEqual = withType(actual.precision(), [&]<class T>(T) {
      return vectorized(
          [&] { return areEqual(actual.storage<T>() + first, reference.expected().storage<T>() + first, count); });
    });
    for (Index i = first; !isEqual && i < first + count; ++i) {
      if (!isAsExpected(reference, actual, i)) differences.insert(i);
    }
  };
  forEachBlock(actual.size(), [&](Index begin, Index end) { forEachChunk(reference, begin, end, compareChunk); });
  return differences;
}

}  // namespace gpuconform
