#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// A fingerprint adds up hashOf(word, its number) over the words of 8 bytes, so a device can do that in any order.

namespace gpuconform {

inline constexpr std::size_t kBytesPerWord = 8;

/// That of a dense array is that of its bytes.
std::uint64_t fingerprint(std::span<const std::byte> bytes);

/// The same, from that sum and the bytes after the last word.
std::uint64_t fingerprintFrom(std::uint64_t sumOverWords, std::span<const std::byte> rest);

}  // namespace gpuconform
