#include "src/tensor/fingerprint.h"

#include <cstring>

#include "gpuconform/ops/array.h"
#include "src/support/hash.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

std::uint64_t sumOfHashes(const std::byte* words, Index begin, Index end) {
  std::uint64_t sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = begin; i < end; ++i) {
    std::uint64_t word = 0;
    std::memcpy(&word, words + i * kBytesPerWord, kBytesPerWord);
    sum += hashOf(word, i);
  }
  return sum;
}

std::uint64_t chained(std::uint64_t key, std::span<const std::byte> bytes) {
  const auto words = static_cast<Index>(bytes.size() / kBytesPerWord);
  key += sumBlocks(
      words, [&](Index begin, Index end) { return vectorized([&] { return sumOfHashes(bytes.data(), begin, end); }); });
  return fingerprintFrom(key, bytes.subspan(words * kBytesPerWord));
}

}  // namespace

std::uint64_t fingerprintFrom(std::uint64_t sumOverWords, std::span<const std::byte> rest) {
  for (const std::byte each : rest) sumOverWords = hashOf(sumOverWords, static_cast<std::uint64_t>(each));
  return scramble(sumOverWords);
}

std::uint64_t fingerprint(std::span<const std::byte> bytes) { return chained(0, bytes); }

std::uint64_t fingerprint(const Array& array) {
  std::uint64_t hash = fingerprint(array.bytes());
  if (const auto& pattern = array.pattern()) {
    hash = chained(hash, std::as_bytes(std::span(pattern->indptr)));
    hash = chained(hash, std::as_bytes(std::span(pattern->indices)));
  }
  return hash;
}

}  // namespace gpuconform
