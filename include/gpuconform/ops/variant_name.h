#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuconform {

/// The name of a variant, which may carry options: "algo21:tile=64x64,splits=4".
struct VariantName {
  std::string base;
  std::vector<std::pair<std::string, std::string>> options = {};

  /// A name that is not of this form is all base. The base may hold "::", and a value commas.
  static VariantName parse(std::string_view name);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::optional<std::string> valueOf(std::string_view option) const;

  bool operator==(const VariantName&) const = default;
};

}  // namespace gpuconform
