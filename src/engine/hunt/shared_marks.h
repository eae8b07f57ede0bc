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

  bool operator==(const Mark&) const = default;

  [[nodiscard]] bool isOn(const Attempt& attempt) const;

  /// "k no multiple of 8", "option splits"
  [[nodiscard]] std::string text() const;
};

/// The keys of a case that are off their defaults, its sizes included, as conditions.
std::vector<Mark> settingsOf(const Case& anyCase);

/// What a failure that was shrunk could not do without: its stresses and options, and `withSettings` its keys that are
/// off their defaults, less the sizes. A fault that needs a number seldom needs that very number.
std::vector<Mark> needsOf(const Attempt& smallest, bool withSettings);

/// What all failures have: the `needs`, and what too few passes have for it to be chance. At most one for each key.
std::vector<Mark> sharedMarks(const std::vector<Mark>& needs, const std::vector<Attempt>& failures,
                              const std::vector<Attempt>& passes);

}  // namespace gpuconform
