#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// On a key of a case: any of some alternatives. Each is a value, a comparison such as ">= 448", a range "448..1023",
/// "multiple of 4", "no multiple of 4", or "same as groups".
struct Condition {
  std::string key;
  std::vector<std::string> alternatives;

  /// Throws an InputError if an alternative that it comes to cannot apply to the key.
  [[nodiscard]] bool holdsFor(const Case& anyCase) const;

  /// Whether its alternatives leave nothing out, as when [">= 4", "<= 9"] was meant as a range.
  [[nodiscard]] bool excludesNothing() const;
};

}  // namespace gpuconform
