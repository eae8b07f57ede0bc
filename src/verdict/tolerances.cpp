#include "src/verdict/tolerances.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/support/text.h"
#include "src/verdict/tolerances_file.h"

namespace gpuconform {
namespace {

using Setting = Tolerances::Setting;

constexpr const char* kBuiltInTolerances =
#include "tolerances.yaml.inc"
    ;

}  // namespace

bool Setting::appliesTo(std::string_view anOp, Precision aPrecision, const std::string& aSubject) const {
  if (op != anOp || !types.selects(aPrecision) || !matchesGlob(subject, aSubject)) return false;
  const Names keys = thresholdKeys(op, aPrecision);
  return key.find('.') == std::string::npos ? std::ranges::count(keys, key) > 0 : !keys.empty();
}

Tolerances::Tolerances() {
  overlay(kBuiltInTolerances, "tolerances.yaml");
  builtInCount_ = settings_.size();
}

void Tolerances::overlay(const std::string& text, const std::string& fileName) {
  std::ranges::move(readTolerances(text, fileName), std::back_inserter(settings_));
}

Thresholds Tolerances::lookup(std::string_view op, Precision precision, const std::string& subject) const {
  const auto layOver = [&](Thresholds thresholds, std::span<const Setting> settings) {
    for (const Setting& setting : settings) {
      if (setting.appliesTo(op, precision, subject)) thresholds[setting.key] = setting.threshold;
    }
    return thresholds;
  };
  const Thresholds builtIn = layOver({}, std::span(settings_).first(builtInCount_));
  Thresholds thresholds = layOver(builtIn, overlaid());
  for (auto& [key, threshold] : thresholds) {
    threshold.isLoosened = !builtIn.contains(key) || threshold.value > builtIn.at(key).value;
  }
  return thresholds;
}

bool isAnyLoosened(const Thresholds& thresholds) {
  return std::ranges::any_of(thresholds, [](const auto& entry) { return entry.second.isLoosened; });
}

std::map<std::string, double> Tolerances::summary() const {
  std::map<std::string, double> values;
  for (const Setting& setting : settings_) {
    const std::string precision = setting.types.name().empty() ? "" : fmt::format("{}.", setting.types.name());
    const std::string subject = setting.subject == "*" ? "" : " for " + setting.subject;
    values[fmt::format("{}.{}{}{}", setting.op, precision, setting.key, subject)] = setting.threshold.value;
  }
  return values;
}

}  // namespace gpuconform
