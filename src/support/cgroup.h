#pragma once

#include <filesystem>

namespace gpuconform {

/// The tightest memory limit, in bytes, of this process's control group and of those above it; infinite without one.
/// `root` holds /proc and /sys.
double cgroupMemoryLimit(const std::filesystem::path& root = "/");

}  // namespace gpuconform
