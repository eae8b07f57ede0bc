#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/engine/hunt/attempt.h"

namespace gpuconform {

/// Something that an attempt may have, in the terms of a known fault.
struct Mark {
  enum class Kind : std::uint8_t { kKey, kOption, kStress };

  Kind kind;
  std::string name;
  std::vector<std::string> values =
      {};  ///< the alternatives of a key's condition; the values of an option, or none for any

  [[nodiscard]] bool isOn(const Attempt& attempt) const;

  /// "k no multiple of 8", "option splits"
  [[nodiscard]] std::string text() const;
};

/// The keys of a case that are off their defaults, its sizes included, as conditions.
std::vector<Mark> settingsOf(const Case& anyCase);

/// What all failures have, and too few passes for that to be chance; the most telling first. At most one for each key.
std::vector<Mark> sharedMarks(const std::vector<Attempt>& failures, const std::vector<Attempt>& passes);

}  // namespace gpuconform
