#include "src/inputs/fitting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/inputs/memory_need.h"
#include "src/support/blocks.h"
#include "src/support/hash.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

using Texts = std::vector<std::string>;

Index lowestOf(const Need& need) { return roundUp(need.atLeast, need.step); }
Index highestOf(const Need& need) { return need.atMost / need.step * need.step; }

// The allowed size that is `further` steps above the first from `size` on, or else the last.
Index allowedFrom(Index size, const Need& need, Index further = 0) {
  return std::min(std::max(roundUp(size, need.step), lowestOf(need)) + further * need.step, highestOf(need));
}

Indices sizesOf(const Field& field) {
  return field.as<Indices>() != nullptr ? *field.as<Indices>() : Indices{field.size()};
}

// stride=2,2 is stride=2.
std::string plainTextOf(const Field& field) {
  const Indices* list = field.as<Indices>();
  return list != nullptr && std::ranges::min(*list) == std::ranges::max(*list) ? fmt::to_string(list->front())
                                                                               : field.text();
}

bool isMet(const Need& need, const Field& field) {
  if (!need.values.empty()) return std::ranges::count(need.values, plainTextOf(field)) > 0;
  return std::ranges::all_of(sizesOf(field), [&](Index size) { return allowedFrom(size, need) == size; });
}

// The best first. A size may have to go further, to stay a multiple of another.
Texts candidatesFor(const Need& need, const Field& field, std::uint64_t draw) {
  constexpr Index kMostSteps = 16;
  Texts values = need.values;
  for (Index further = 0; need.values.empty() && further < kMostSteps; ++further) {
    Indices sizes = sizesOf(field);
    for (Index& size : sizes) size = allowedFrom(size, need, further);
    values.push_back(fmt::to_string(fmt::join(sizes, ",")));
  }
  if (field.as<Index>() != nullptr) {
    std::ranges::sort(values, {}, [&](const std::string& value) {
      const Index rise = parseInteger(value).value() - field.size();
      return std::pair(rise < 0, std::abs(rise));
    });
  } else if (!need.values.empty()) {
    std::ranges::rotate(values, values.begin() + static_cast<Index>(draw % values.size()));  // so that each gets cases
  }
  return values;
}

void meet(const Need& need, Case& anyCase) {
  const Field field = findField(fieldsOf(anyCase), need.key);
  if (isMet(need, field)) return;
  const Texts candidates = candidatesFor(need, field, hashOf(0, caseText(anyCase)));
  for (const std::string& candidate : candidates) {
    field.parse(candidate);
    if (isValid(anyCase)) return;
  }
  field.parse(candidates.front());  // a later need may mend the case
}

// A thin case of the boundary walk grows with the square of a tile.
bool costsFarMore(const Case& changed, const Case& original) {
  constexpr double kCheapBytes = 0x1p26;
  constexpr double kCheapTerms = 0x1p30;
  return storageBytes(changed) > std::max(2 * storageBytes(original), kCheapBytes) ||
         termCountOf(changed) > std::max(2 * termCountOf(original), kCheapTerms);
}

std::string describe(const Need& need) {
  if (!need.values.empty()) return fmt::to_string(fmt::join(need.values, " or "));
  Texts parts;
  if (need.step > 1) parts.push_back(fmt::format("a multiple of {}", need.step));
  if (need.atLeast > 0) parts.push_back(fmt::format("at least {}", need.atLeast));
  if (need.atMost != Need::kUnbounded) parts.push_back(fmt::format("at most {}", need.atMost));
  return fmt::to_string(fmt::join(parts, " and "));
}

void checkNeed(Need& need, const Field& field) {
  constexpr Index kLargest = Index{1} << 40;
  need.key = field.key;
  expect(field.as<std::string>() == nullptr, need.key + " is an operand; name a size or an option");
  for (std::string& value : need.values) {
    field.parse(value);
    value = plainTextOf(field);
  }
  if (!need.values.empty()) return;
  expect(field.as<Index>() != nullptr || field.as<Indices>() != nullptr, need.key + " is no size; list its values");
  expect(need.step >= 1 && need.step <= kLargest && need.atLeast >= 0 && need.atLeast <= kLargest && need.atMost >= 0 &&
             lowestOf(need) <= highestOf(need),
         "no size meets the need for " + need.key);
}

}  // namespace

Traits withCheckedNeeds(Traits traits, std::string_view op, Precision precision) {
  Case scratch = defaultCase(op);
  partOf<Op>(scratch)->precision = precision;
  for (Need& need : traits.needs) {
    withPlace("needs", [&] { checkNeed(need, findField(fieldsOf(scratch), need.key)); });
    if (std::ranges::count(namesOf(Feature{}), need.key) > 0)
      traits.features.set(parseName<Feature>(need.key, "feature"), true);
  }
  return traits;
}

std::optional<std::string> whyNotMet(const Needs& needs, Case anyCase) {
  for (const Need& need : needs) {
    if (!isMet(need, findField(fieldsOf(anyCase), need.key)))
      return fmt::format("the subject needs {} to be {}", need.key, describe(need));
  }
  return std::nullopt;
}

std::optional<Case> fitted(const Case& anyCase, const Needs& needs) {
  if (!whyNotMet(needs, anyCase)) return anyCase;
  if (hasSources(anyCase)) return std::nullopt;
  Case changed = anyCase;
  for (const Need& need : needs) meet(need, changed);
  if (!isValid(changed) || whyNotMet(needs, changed) || costsFarMore(changed, anyCase)) return std::nullopt;
  return changed;
}

}  // namespace gpuconform
