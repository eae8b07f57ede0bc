#include "gpuconform/ops/array.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

#include "gpuconform/ops/hash.h"
#include "gpuconform/ops/parallel.h"
#include "gpuconform/ops/poison.h"

namespace gpuconform {
namespace {

constexpr Index kBytesPerBlock = Index{1} << 20;

// Page faults cost more than the arithmetic on large operands, so those ask for huge pages.
std::shared_ptr<void> allocate(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : 64;
  const std::size_t rounded = (bytes / alignment + 1) * alignment;
  void* storage = std::aligned_alloc(alignment, rounded);
  if (storage == nullptr) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(storage, rounded, MADV_HUGEPAGE);
  return {storage, std::free};
}

std::uint64_t fingerprint(std::uint64_t key, std::span<const std::byte> bytes) {
  const auto words = static_cast<Index>(bytes.size() / 8);
  const auto hashWords = [&](Index begin, Index end) {
    std::uint64_t sum = 0;
    for (Index i = begin; i < end; ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[i * 8], 8);
      sum += hashOf(word, i);
    }
    return sum;
  };
  for (const std::uint64_t sum : mapBlocks(words, hashWords)) key += sum;
  for (const std::byte rest : bytes.subspan(words * 8)) key = hashOf(key, static_cast<std::uint64_t>(rest));
  return scramble(key);
}

}  // namespace

Array::Array(Precision precision, Layout layout)
    : precision_(precision),
      layout_(std::move(layout)),
      size_(layout_.span()),
      storage_(allocate(size_ * formatOf(precision).bytes)) {}

Array::Array(Precision precision, std::shared_ptr<const CsrPattern> pattern)
    : Array(precision, Layout::rowMajor({pattern->entries()})) {
  pattern_ = std::move(pattern);
}

Array::Array(Precision precision, Layout layout, std::byte* storage)
    : precision_(precision),
      layout_(std::move(layout)),
      size_(layout_.span()),
      storage_(std::shared_ptr<void>(), storage) {}

Indices Array::shape() const { return pattern_ ? Indices{pattern_->rows, pattern_->columns} : layout_.shape; }

Indices Array::coordinatesOf(Index position) const {
  return pattern_ ? Indices{pattern_->rowOf(position), pattern_->indices[position]} : layout_.coordinatesOf(position);
}

std::span<std::byte> Array::bytes() const {
  return {storage<std::byte>(), static_cast<std::size_t>(size_ * formatOf(precision_).bytes)};
}

bool Array::isPoisoned(Index position) const {
  return isPoison(precision_, storage<std::byte>() + position * formatOf(precision_).bytes);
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
  Array copy = blank(precision_);
  copyBytes(bytes().first(copy.bytes().size()), copy.storage<std::byte>());
  return copy;
}

void Array::poison() const {
  withType(precision_, [&]<class T>(T) {
    forEachBlock(size_, [values = storage<T>()](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) writePoison(values + i);
    });
  });
}

void copyElements(const Array& from, const Array& to) {
  withType(from.precision(), [&]<class From>(From) {
    withType(to.precision(), [&]<class To>(To) {
      forEachElement<2>({to.layout(), from.layout()},
                        [source = from.storage<From>(), target = to.storage<To>()](const auto& at) {
                          target[at[0]] = static_cast<To>(source[at[1]]);
                        });
    });
  });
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
  forEachBlock(gathered.size(), [&](Index begin, Index end) {
    for (Index entry = begin; entry < end; ++entry) gathered.set(entry, values[regrouped.origin[entry]]);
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

std::uint64_t fingerprint(const Array& array) {
  std::uint64_t hash = fingerprint(0, array.bytes());
  if (const auto& pattern = array.pattern()) {
    hash = fingerprint(hash, std::as_bytes(std::span(pattern->indptr)));
    hash = fingerprint(hash, std::as_bytes(std::span(pattern->indices)));
  }
  return hash;
}

}  // namespace gpuconform
