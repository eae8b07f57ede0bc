#pragma once

#include <optional>
#include <string_view>

#include "gpuconform/ops/index.h"
#include "src/support/text.h"

namespace gpuconform {

inline std::optional<Indices> versionOf(std::string_view text) {
  Indices parts;
  for (const std::string_view part : split(text, '.')) {
    const auto number = parseInteger(part);
    if (!number) return std::nullopt;
    parts.push_back(*number);
  }
  return parts;
}

/// A bound covers every version that starts with it: 12.6 covers 12.6.3.
inline bool isWithin(const Indices& version, const Indices& first, const Indices& last) {
  const auto cutTo = [&](const Indices& bound) {
    Indices cut = version;
    cut.resize(bound.size());
    return cut;
  };
  return cutTo(first) >= first && cutTo(last) <= last;
}

}  // namespace gpuconform
