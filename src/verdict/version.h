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

/// The numbers at the start of what a library reports, as 2.11.0 of 2.11.0+cu130, and 3.5 of v3.5rc1.
inline std::optional<Indices> releaseOf(std::string_view reported) {
  if (reported.starts_with('v')) reported.remove_prefix(1);
  std::string_view numbers = reported.substr(0, reported.find_first_not_of("0123456789."));
  if (numbers.ends_with('.')) numbers.remove_suffix(1);
  return versionOf(numbers);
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
