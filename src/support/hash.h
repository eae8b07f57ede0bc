#pragma once

#include <cstdint>
#include <string_view>

#include "gpuconform/ops/host_device.h"

namespace gpuconform {

/// A bijection in which every input bit reaches every output bit (the finaliser of SplitMix64).
GPUCONFORM_HOST_DEVICE constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// The counter-based generator: 64 random bits for each key and counter. The result can serve as a key again.
GPUCONFORM_HOST_DEVICE constexpr std::uint64_t hashOf(std::uint64_t key, std::uint64_t counter) {
  return scramble(key + (counter + 1) * 0x9E3779B97F4A7C15);
}

constexpr std::uint64_t hashOf(std::uint64_t key, std::string_view text) {
  for (const char letter : text) key = hashOf(key, static_cast<unsigned char>(letter));
  return key;
}

/// Random bits as a number in (0, 1].
constexpr double unitInterval(std::uint64_t bits) { return static_cast<double>((bits >> 11) + 1) * 0x1p-53; }

}  // namespace gpuconform
