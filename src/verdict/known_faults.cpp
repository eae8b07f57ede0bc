#include "src/verdict/known_faults.h"

#include <algorithm>

#include "gpuconform/ops/variant_name.h"
#include "src/support/text.h"
#include "src/verdict/version.h"

namespace gpuconform {

bool KnownFault::isFor(Precision type) const {
  return std::ranges::any_of(types, [&](const TypeSelector& each) { return each.selects(type); });
}

bool KnownFault::covers(const Case& anyCase, const Verdict& verdict, const Platform& platform) const {
  const auto matchesAny = [](const std::vector<std::string>& globs, const std::string& text) {
    return std::ranges::any_of(globs, [&](const std::string& glob) { return matchesGlob(glob, text); });
  };
  if (op != verdict.op || !isFor(verdict.precision) || !matchesAny(subjects, verdict.subject) ||
      !matchesAny(devices, platform.device) || !stresses.without(verdict.stresses).empty()) {
    return false;
  }
  const VariantName variant = VariantName::parse(verdict.variant);
  if (!matchesAny(variants, verdict.variant) && !matchesAny(variants, variant.base)) return false;
  for (const auto& wanted : options) {
    const auto isWanted = [&](const auto& option) {
      return lowercase(option.first) == wanted.first && matchesAny(wanted.second, option.second);
    };
    if (std::ranges::none_of(variant.options, isWanted)) return false;
  }
  if (!library.empty()) {
    const auto loaded = platform.versions.find(library);
    const auto version = loaded == platform.versions.end() ? std::nullopt : versionOf(loaded->second);
    if (!version || !isWithin(*version, firstVersion, lastVersion)) return false;
  }
  return std::ranges::all_of(conditions, [&](const Condition& condition) { return condition.holdsFor(anyCase); });
}

}  // namespace gpuconform
