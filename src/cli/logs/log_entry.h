#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// A logged call with its arguments, or an argument with its members. What is missing or malformed throws an
/// InputError, which leaves that one call out of the import.
struct LogEntry {
  std::string name;
  std::string value;
  std::vector<LogEntry> members = {};

  [[nodiscard]] const LogEntry* find(std::string_view member) const;
  [[nodiscard]] const LogEntry& operator[](std::string_view member) const;

  /// The value of a member that a log may leave out.
  [[nodiscard]] std::string valueOr(std::string_view member, std::string_view otherwise) const;

  [[nodiscard]] Index size() const;
  [[nodiscard]] Indices sizes() const;  ///< of "[8,3,32,32]"
  [[nodiscard]] double real() const;
};

/// The type of that name, in the spelling of any of the libraries.
Precision typeNamed(const std::string& name);

/// The offset, in elements, that gives an aligned buffer the worst alignment among these logged addresses.
Index offsetLike(const std::vector<std::string>& addresses, Precision precision);

}  // namespace gpuconform
