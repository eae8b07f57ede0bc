#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "src/support/hash.h"

namespace gpuconform {

/// A series of chances that follows from a key, and is the same on every machine.
class Dice {
 public:
  explicit Dice(std::uint64_t key) : key_(key) {}

  std::uint64_t bits() { return hashOf(key_, throws_++); }
  std::size_t below(std::size_t count) { return bits() % count; }
  bool chance(double probability) { return unitInterval(bits()) <= probability; }

  template <class Range>
  decltype(auto) oneOf(Range& values) {
    return values[below(std::size(values))];
  }

 private:
  std::uint64_t key_;
  std::uint64_t throws_ = 0;
};

}  // namespace gpuconform
