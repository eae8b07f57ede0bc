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
    withType(actual.precision(), [&]<class T>(T) {
      const T* given = actual.storage<T>();
      const T* expected = reference.expected().storage<T>();
      if (vectorized([&] { return areEqual(given + first, expected + first, count); })) return;
      differences.insertIf(first, first + count, [&](Index i) {
        return std::isnan(given[i]) ? !isAsExpected(reference, actual, i) : given[i] != expected[i];
      });
    });
  };
  forEachBlock(actual.size(), [&](Index begin, Index end) { forEachChunk(reference, begin, end, compareChunk); });
  return differences;
}

}  // namespace gpuconform
