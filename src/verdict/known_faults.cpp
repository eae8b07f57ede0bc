#include "src/verdict/known_faults.h"

#include <algorithm>

#include "gpuconform/ops/variant_name.h"
#include "src/support/text.h"
#include "src/verdict/version.h"

namespace gpuconform {
namespace {

// The very spelling comes first, since a kernel may have both M and m.
std::optional<std::string> valueInAnyLetterCase(const VariantName& variant, const std::string& option) {
  if (auto value = variant.valueOf(option)) return value;
  for (const auto& [name, value] : variant.options) {
    if (lowercase(name) == lowercase(option)) return value;
  }
  return std::nullopt;
}

}  // namespace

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
  for (const auto& [option, globs] : options) {
    const std::optional<std::string> value = valueInAnyLetterCase(variant, option);
    if (!value || !matchesAny(globs, *value)) return false;
  }
  if (!library.empty()) {
    const auto loaded = platform.versions.find(library);
    if (loaded == platform.versions.end()) return false;
    const auto release = releaseOf(loaded->second);
    if (boundsVersions() && !(release && isWithin(*release, firstVersion, lastVersion))) return false;
  }
  return std::ranges::all_of(conditions, [&](const Condition& condition) { return condition.holdsFor(anyCase); });
}

}  // namespace gpuconform
