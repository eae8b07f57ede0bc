#include "gpuconform/ops/variant_name.h"

#include <algorithm>

#include "src/support/text.h"

namespace gpuconform {
namespace {

// A double one belongs to a name of C++, as in cutlass::Gemm.
std::size_t firstLoneColon(std::string_view name) {
  std::size_t colon = name.find(':');
  while (colon != std::string_view::npos && name.substr(colon).starts_with("::")) colon = name.find(':', colon + 2);
  return colon;
}

}  // namespace

VariantName VariantName::parse(std::string_view name) {
  const std::size_t colon = firstLoneColon(name);
  if (colon == std::string_view::npos) return {std::string(name)};
  VariantName parsed{std::string(name.substr(0, colon))};
  for (const std::string_view piece : split(name.substr(colon + 1), ',')) {
    const auto parts = split(piece, '=');
    if (parts.size() == 2 && !trim(parts[0]).empty()) {
      parsed.options.emplace_back(trim(parts[0]), parts[1]);
    } else if (parts.size() == 1 && !parsed.options.empty()) {
      parsed.options.back().second.append(",").append(piece);  // as in cluster=(2,1,1)
    } else {
      return {std::string(name)};
    }
  }
  for (auto& [option, value] : parsed.options) value = std::string(trim(value));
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
