#pragma once

#include <deque>

#include "src/doctor/cuda/blas.h"

namespace gpuconform::doctor {

/// Holds most of the current device's free memory, and tests it round by round.
class Soaker {
 public:
  Soaker();

  /// Writes the next pattern to all of the memory and only then reads it back, so that no cache can answer for it.
  Soak runRound();

 private:
  Soak tryWords(const char* name, const Pattern& pattern);
  Soak tryProduct(const char* name, Pattern::Kind kind, std::uint32_t largestFactor, std::uint64_t key);
  [[nodiscard]] Soak collect(const char* name) const;
  [[nodiscard]] std::uint64_t offsetOf(std::uint64_t address) const;

  PatternKernels kernels_;
  std::optional<Blas> blas_;
  std::size_t chunkBytes_;
  Buffer left_;
  Buffer right_;
  std::deque<Buffer> chunks_;
  std::uint64_t round_ = 0;
};

}  // namespace gpuconform::doctor
