#include "src/verdict/tolerances_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case.h"
#include "src/ops/arithmetic_class.h"
#include "src/support/text.h"
#include "src/verdict/yaml_file.h"

namespace gpuconform {
namespace {

using Setting = Tolerances::Setting;

bool hasSums(std::string_view op) {
  const Case anyCase = defaultCase(op);
  return partOf<SumOp>(anyCase) != nullptr;
}

Names joined(Names first, const Names& second) {
  for (const std::string_view name : second) {
    if (std::ranges::count(first, name) == 0) first.push_back(name);
  }
  return first;
}

Names keysInAnyOf(std::string_view op, const TypeSelector& types) {
  Names keys;
  for (const Precision type : kInputTypes) {
    if (types.selects(type)) keys = joined(keys, thresholdKeys(op, type));
  }
  return keys;
}

Names classNames(std::string_view op) { return hasSums(op) ? Names{"tf32", "transform"} : Names{}; }

// Each transform has one threshold, under its own name.
Names classKeys(std::string_view section) {
  if (section != "transform") return {"scaled", "rms", "worst_case"};
  Names keys = namesOf(Arithmetic{});
  std::erase_if(
      keys, [&](std::string_view name) { return classOf(parseName<Arithmetic>(name, "class")).section != section; });
  keys.emplace_back("peak");
  return keys;
}

// Adds one threshold, or all those of an arithmetic class. `path` leads to the entry, for messages.
void addEntry(std::vector<Setting>& settings, Setting where, const YamlValue::Entry& entry, const std::string& path) {
  const auto add = [&](const std::string& key, const YamlValue& value) {
    const auto number = parseReal(value.text());
    if (!number || !std::isfinite(*number) || *number < 0) {
      value.refuse(fmt::format("{}{} is {}; write a finite number that is 0 or more", path, key, quote(value.text())));
    }
    where.key = key;
    where.threshold = {*number, fmt::format("{}: {}{}", value.fileName(), path, key)};
    settings.push_back(where);
  };
  if (entry.key != "tf32" && entry.key != "transform") return add(std::string(entry.key), entry.value);
  for (const auto& [key, value] : entry.value.entries(classKeys(entry.key))) {
    add(fmt::format("{}.{}", entry.key, key), value);
  }
}

// Of a section or an override.
Names keysOf(const Setting& where, const YamlValue& place) {
  const Names keys = keysInAnyOf(where.op, where.types);
  if (keys.empty())
    place.refuse(fmt::format("{} is exact, and has no thresholds; remove this entry", where.types.name()));
  return joined(keys, classNames(where.op));
}

void addOp(std::vector<Setting>& settings, const std::string& op, const YamlValue& section) {
  const Names types = TypeSelector::words();
  for (const auto& entry : section.entries(joined(types, classNames(op)))) {
    if (std::ranges::find(types, entry.key) == types.end()) {
      addEntry(settings, {op, {}, "*", {}, {}}, entry, op + ".");
      continue;
    }
    const Setting where{op, TypeSelector(entry.key), "*", {}, {}};
    for (const auto& threshold : entry.value.entries(keysOf(where, entry.value))) {
      addEntry(settings, where, threshold, fmt::format("{}.{}.", op, entry.key));
    }
  }
}

void addOverride(std::vector<Setting>& settings, const YamlValue& item, std::size_t index) {
  const Names selectors = {"op", "precision", "subject", "reason"};
  static const Names anyKey = [] {
    Names keys = classNames(Gemm::kName);
    for (const std::string_view op : opNames()) keys = joined(keys, keysInAnyOf(op, TypeSelector("all")));
    return keys;
  }();
  Setting where{"", {}, "*", {}, {}};
  for (const auto& [key, value] : item.entries(joined(selectors, anyKey))) {
    if (key == "op") where.op = opNameOf(value.read(defaultCase));
    if (key == "subject") where.subject = value.text();
    if (key == "precision") where.types = value.read([](const auto& text) { return TypeSelector(text); });
  }
  if (where.op.empty()) item.refuse("this override names no op; add one, as in 'op: gemm'");
  const std::size_t before = settings.size();
  for (const auto& entry : item.entries(joined(selectors, keysOf(where, item)))) {
    if (std::ranges::find(selectors, entry.key) != selectors.end()) continue;
    addEntry(settings, where, entry, fmt::format("overrides[{}].", index));
  }
  if (settings.size() == before) item.refuse("this override sets no threshold; add one, or remove it");
}

}  // namespace

Names thresholdKeys(std::string_view op, Precision type) {
  Names own = std::visit([](const auto& each) { return each.kThresholdKeys; }, defaultCase(op));
  if (!hasSums(op)) return own;
  if (formatOf(type).isInteger()) return {};
  Names keys = joined({"scaled", "rms", "worst_case", "versus_plain_sum", "relative"}, own);
  if (!isWide(type)) keys = joined(keys, {"drift", "drift_on_equal_signs", "partials"});
  return isFp8(type) ? joined(keys, {"short_sum", "fast_sum"}) : keys;
}

std::vector<Setting> readTolerances(const std::string& text, const std::string& fileName) {
  std::vector<Setting> ofOps;
  std::vector<Setting> overrides;
  for (const auto& [key, value] :
       YamlValue::parse(text, fileName).entries(joined(opNames(), {"version", "overrides"}))) {
    if (key == "version") {
      value.expectVersionOne();
    } else if (key == "overrides") {
      std::size_t index = 0;
      for (const YamlValue& item : value.items()) addOverride(overrides, item, index++);
    } else {
      addOp(ofOps, std::string(key), value);
    }
  }
  std::ranges::move(overrides, std::back_inserter(ofOps));
  return ofOps;
}

}  // namespace gpuconform
