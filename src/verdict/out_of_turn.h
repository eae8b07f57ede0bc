#pragma once

#include <string_view>

#include "src/verdict/verdict.h"

namespace gpuconform {

/// The reason of such a skip, by which stored records tell it from others.
inline constexpr std::string_view kOutOfTurn = "on this slow case, the variant has its turn under another seed";

inline bool isOutOfTurn(const Verdict& verdict) { return verdict.reason == kOutOfTurn; }

}  // namespace gpuconform
