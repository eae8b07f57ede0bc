#include "src/report/set_up.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "src/verdict/tolerances.h"

namespace gpuconform {
namespace {

using Kind = SetUpDifference::Kind;

// A set, since several workers may each bring a device or a library, in any order.
using Values = std::set<std::string>;
using Settings = std::map<std::pair<Kind, std::string>, Values>;

Kind kindOfDeviceFact(std::string_view fact) {
  constexpr std::array<std::string_view, 4> kOfPlatform = {"name", "compute_capability", "driver", "runtime"};
  return std::ranges::count(kOfPlatform, fact) > 0 ? Kind::kPlatform : Kind::kIncidental;
}

Settings settingsOf(const RunHeader& header) {
  Settings settings;
  const auto add = [&](Kind kind, const std::string& what, const auto& value) {
    if (std::string text = fmt::to_string(value); !text.empty()) settings[{kind, what}].insert(std::move(text));
  };
  add(Kind::kSeed, "seed", header.seed);
  add(Kind::kSelection, "tier", header.tier);
  add(Kind::kSelection, "selection", header.selection);
  add(Kind::kSelection, "number of shards", header.shards);
  // An earlier release lacks the thresholds of later types, which is no change to its rule.
  std::map<std::string, double> tolerances = header.tolerances;
  static const std::map<std::string, double> kBuiltIn = Tolerances().summary();
  tolerances.insert(kBuiltIn.begin(), kBuiltIn.end());
  for (const auto& [name, threshold] : tolerances) add(Kind::kTolerance, "tolerance " + name, threshold);
  add(Kind::kProgram, "gpuconform", header.program);
  for (const Facts& device : header.devices) {
    for (const auto& [fact, value] : device) add(kindOfDeviceFact(fact), "GPU " + fact, value);
  }
  for (const auto& library : header.libraries) {
    add(Kind::kPlatform, library.name, library.version);
    add(Kind::kIncidental, "path of " + library.name, library.path);
  }
  for (const auto& [name, value] : header.environment) {
    add(name == "CUDA_VISIBLE_DEVICES" ? Kind::kIncidental : Kind::kPlatform, name, value.empty() ? "''" : value);
  }
  add(Kind::kIncidental, "CPU", header.cpu);
  return settings;
}

std::string describe(const Values& values) {
  return values.empty() ? "none" : fmt::to_string(fmt::join(values, " and "));
}

}  // namespace

std::vector<SetUpDifference> compareSetUps(const RunHeader& before, const RunHeader& after) {
  std::map<Settings::key_type, std::pair<Values, Values>> both;
  for (const auto& [key, values] : settingsOf(before)) both[key].first = values;
  for (const auto& [key, values] : settingsOf(after)) both[key].second = values;
  std::vector<SetUpDifference> differences;
  for (const auto& [key, values] : both) {
    if (values.first == values.second) continue;
    differences.push_back({key.first, key.second, describe(values.first), describe(values.second)});
  }
  return differences;
}

}  // namespace gpuconform
