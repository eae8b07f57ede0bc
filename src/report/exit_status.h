#pragma once

#include <cstdint>

namespace gpuconform {

enum ExitStatus : std::uint8_t { kAllPassed = 0, kSomethingFailed = 1, kBadInput = 2, kNothingChecked = 3 };

}  // namespace gpuconform
