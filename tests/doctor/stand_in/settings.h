#pragma once

#include <cstdlib>
#include <string>

// The tests describe the machine that is stood in for by variables named STAND_IN_...

namespace gpuconform::stand_in {

inline std::string textSetting(const std::string& name) {
  const char* value = std::getenv(("STAND_IN_" + name).c_str());
  return value != nullptr ? value : "";
}

inline long long setting(const std::string& name, long long otherwise) {
  const std::string text = textSetting(name);
  return text.empty() ? otherwise : std::stoll(text, nullptr, 0);
}

inline constexpr long long kMemoryBytes = 32 << 20;
inline long long installedGpus() { return setting("GPUS", 1); }
inline long long takenBytes() { return setting("TAKEN_PERCENT", 0) * kMemoryBytes / 100; }

}  // namespace gpuconform::stand_in
