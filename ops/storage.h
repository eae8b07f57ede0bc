#pragma once

#include <cstddef>
#include <memory>

namespace gpuconform {

/// The most freed storage that the process keeps for reuse.
inline constexpr std::size_t kMostKeptBytes = std::size_t{1} << 30;

/// Aligned memory whose contents are not set. Any thread may allocate or release it.
std::shared_ptr<void> allocateStorage(std::size_t bytes);

}  // namespace gpuconform
