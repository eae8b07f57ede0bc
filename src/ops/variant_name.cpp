#include "gpuconform/ops/variant_name.h"

#include <algorithm>

#include "src/support/text.h"

namespace gpuconform {

VariantName VariantName::parse(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos) return {std::string(name)};
  VariantName parsed{std::string(name.substr(0, colon))};
  for (const std::string_view setting : split(name.substr(colon + 1), ',')) {
    const auto parts = split(setting, '=');
    if (parts.size() != 2 || parts[0].empty()) return {std::string(name)};
    parsed.options.emplace_back(parts[0], parts[1]);
  }
  return parsed;
}

std::string VariantName::text() const {
  std::string joined = base;
  for (char separator = ':'; const auto& [option, value] : options)
    joined.append(1, std::exchange(separator, ',')).append(option).append("=").append(value);
  return joined;
}

std::optional<std::string> VariantName::valueOf(std::string_view option) const {
  const auto found = std::ranges::find(options, option, &decltype(options)::value_type::first);
  return found == options.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace gpuconform
