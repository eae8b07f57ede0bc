#include "gpuconform/ops/array.h"

#include <atomic>
#include <cstring>

#include "src/support/parallel.h"
#include "src/support/storage.h"
#include "src/support/vector_unit.h"
#include "src/tensor/poison.h"
#include "src/tensor/walk.h"

namespace gpuconform {
namespace {

constexpr Index kValuesAtOnce = 512;
constexpr Index kBytesPerBlock = Index{1} << 20;

// The first layout is that of the target.
template <class T>
void copyRun(const T* from, T* to, Run<2> run) {
  if (run.step[0] == 1 && run.step[1] == 1) {
    std::copy_n(from + run.first[1], run.length, to + run.first[0]);
  } else {
    for (Index i = 0; i < run.length; ++i) to[run.first[0] + i * run.step[0]] = from[run.first[1] + i * run.step[1]];
  }
}

template <class Wide>
void readAs(const Array& array, Index first, Wide* to, Index count) {
  withAnyType(array.precision(), [&]<class T>(T) {
    vectorized([=, from = array.storage<T>() + first] {
#pragma omp simd
      for (Index i = 0; i < count; ++i) to[i] = static_cast<Wide>(from[i]);
    });
  });
}

}  // namespace

Array::Array(Precision precision, Layout layout)
    : format_(&formatOf(precision)),
      layout_(std::move(layout)),
      size_(layout_.span()),
      storage_(allocateStorage(size_ * formatOf(precision).bytes)) {}

Array::Array(Precision precision, std::shared_ptr<const CsrPattern> pattern)
    : Array(precision, Layout::rowMajor({pattern->entries()})) {
  pattern_ = std::move(pattern);
}

Array::Array(Precision precision, Layout layout, std::byte* storage)
    : format_(&formatOf(precision)),
      layout_(std::move(layout)),
      size_(layout_.span()),
      storage_(std::shared_ptr<void>(), storage) {}

Indices Array::shape() const { return pattern_ ? Indices{pattern_->rows, pattern_->columns} : layout_.shape; }

Indices Array::coordinatesOf(Index position) const {
  return pattern_ ? Indices{pattern_->rowOf(position), pattern_->indices[position]} : layout_.coordinatesOf(position);
}

std::span<std::byte> Array::bytes() const {
  return {storage<std::byte>(), static_cast<std::size_t>(size_ * format_->bytes)};
}

bool Array::isPoisoned(Index position) const {
  return isPoison(precision(), storage<std::byte>() + position * format_->bytes);
}

void Array::read(Index first, std::span<double> values) const {
  readAs(*this, first, values.data(), std::ssize(values));
}

void Array::write(Index first, std::span<const double> values) const {
  withAnyType(precision(), [&]<class T>(T) {
    vectorized([from = values.data(), to = storage<T>() + first, count = std::ssize(values)] {
#pragma omp simd
      for (Index i = 0; i < count; ++i) to[i] = nearest<T>(from[i]);
    });
  });
}

Array Array::viewedAs(Layout layout) const {
  Array view = *this;
  view.layout_ = std::move(layout);
  return view;
}

Array Array::viewedAs(std::shared_ptr<const CsrPattern> pattern) const {
  Array view = *this;
  view.pattern_ = std::move(pattern);
  return view;
}

Array Array::blank(Precision precision) const { return Array(precision, layout_).viewedAs(pattern_); }

Array Array::clone() const {
  Array copy = blank(precision());
  copyBytes(bytes().first(copy.bytes().size()), copy.storage<std::byte>());
  return copy;
}

void Array::poison() const {
  forEachBlock(size_, [&](Index begin, Index end) { poison(begin, end); });
}

void Array::poison(Index begin, Index end) const {
  withAnyType(precision(), [&]<class T>(T) {
    T* values = storage<T>();
#pragma omp simd
    for (Index i = begin; i < end; ++i) writePoison(values + i);
  });
}

Index Array::countPoison(Index begin, Index end) const {
  return withAnyType(precision(), [&]<class T>(T) {
    return vectorized([=, values = storage<std::byte>()] {
      Index count = 0;
#pragma omp simd reduction(+ : count)
      for (Index i = begin; i < end; ++i) count += isPoison<T>(values + i * sizeof(T)) ? 1 : 0;
      return count;
    });
  });
}

void copyElements(const Array& from, const Array& to) {
  forEachRun<2>({to.layout(), from.layout()}, [&](Run<2> run) {
    if (from.precision() == to.precision()) {
      withAnyType(to.precision(), [&]<class T>(T) { copyRun(from.storage<T>(), to.storage<T>(), run); });
      return;
    }
    for (Index i = 0; i < run.length; ++i) to.set(run.first[0] + i * run.step[0], from[run.first[1] + i * run.step[1]]);
  });
}

Array converted(const Array& array, Precision precision) {
  if (array.precision() == precision) return array;
  Array result = array.blank(precision);
  forEachBlock(result.size(), [&](Index begin, Index end) {
    if (precision == Precision::kFloat) return readAs(array, begin, result.storage<float>() + begin, end - begin);
    std::array<double, kValuesAtOnce> values;
    for (; begin < end; begin += kValuesAtOnce) {
      const std::span some(values.data(), std::min(kValuesAtOnce, end - begin));
      array.read(begin, some);
      result.write(begin, some);
    }
  });
  return result;
}

void copyBytes(std::span<const std::byte> from, std::byte* to) {
  forEachBlock(
      std::ssize(from), [&](Index begin, Index end) { std::memcpy(to + begin, &from[begin], end - begin); },
      kBytesPerBlock);
}

bool sameBytes(std::span<const std::byte> left, const std::byte* right) {
  std::atomic<bool> same = true;
  const auto compare = [&](Index begin, Index end) {
    if (std::memcmp(&left[begin], right + begin, end - begin) != 0) same = false;
  };
  forEachBlock(std::ssize(left), compare, kBytesPerBlock);
  return same;
}

Array gatherEntries(const Array& values, Regrouped regrouped) {
  Array gathered(values.precision(), std::make_shared<CsrPattern>(std::move(regrouped.pattern)));
  withAnyType(values.precision(), [&]<class T>(T) {
    forEachBlock(gathered.size(), [&, from = values.storage<T>(), to = gathered.storage<T>()](Index begin, Index end) {
      for (Index entry = begin; entry < end; ++entry) to[entry] = from[regrouped.origin[entry]];
    });
  });
  return gathered;
}

Indices diagonalOf(const Array& matrix) {
  const Index size = matrix.shape()[0];
  const auto& pattern = matrix.pattern();
  Indices positions;
  for (Index row = 0; row < size; ++row) {
    if (!pattern) {
      positions.push_back(row * (size + 1));
      continue;
    }
    for (Index entry = pattern->indptr[row]; entry < pattern->indptr[row + 1]; ++entry) {
      if (pattern->indices[entry] == row) positions.push_back(entry);
    }
  }
  return positions;
}

}  // namespace gpuconform
