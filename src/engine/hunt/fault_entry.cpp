#include "src/engine/hunt/fault_entry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <regex>

#include "gpuconform/ops/variant_name.h"
#include "src/support/text.h"
#include "src/verdict/version.h"

namespace gpuconform {
namespace {

using Texts = std::vector<std::string>;

// A string of JSON is one of YAML too.
std::string scalarOf(const std::string& text) {
  static const std::regex kPlain(R"([a-z][a-z0-9_]*|[0-9]+(\.[0-9]+)*)");
  return std::regex_match(text, kPlain) && text != "null"
             ? text
             : nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string oneOrManyOf(Texts texts) {
  for (std::string& text : texts) text = scalarOf(text);
  return texts.size() == 1 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string globOf(const std::string& name) { return std::regex_replace(name, std::regex(R"([*?[\\])"), R"(\$&)"); }

// The one whose name is the longest start of the subject's, as cublaslt for cublaslt_tf32.
std::string libraryOf(const Finding& finding) {
  std::string library;
  for (const auto& [name, version] : finding.platform.versions) {
    if (releaseOf(version) && lowercase(finding.smallest.verdict.subject).starts_with(name)) library = name;
  }
  return library;
}

// An entry without a cause does not excuse a failure that names its own.
Texts causesOf(const Finding& finding) {
  return finding.causes.contains("") ? Texts{} : Texts(finding.causes.begin(), finding.causes.end());
}

}  // namespace

std::string faultEntryOf(const Finding& finding, std::vector<Mark> marks) {
  const Verdict& verdict = finding.smallest.verdict;
  if (verdict.status == Status::kReferenceFault) return "";
  if (marks.empty()) marks = settingsOf(finding.smallest.attempt.anyCase);
  Texts types, options, stresses, conditions;
  for (const Precision type : finding.types) types.emplace_back(nameOf(type));
  for (const auto& [kind, name, values] : marks) {
    if (kind == Mark::Kind::kKey) conditions.push_back(name + ": " + oneOrManyOf(values));
    if (kind == Mark::Kind::kStress) stresses.push_back(name);
    if (kind != Mark::Kind::kOption) continue;
    for (const std::string& value : values) options.push_back(name + "=" + globOf(value));
    if (values.empty()) options.push_back(name + "=*");
  }

  std::string entry = "  - op: " + verdict.op + "\n";
  const auto add = [&](std::string_view key, const Texts& values) {
    if (!values.empty()) entry += fmt::format("    {}: {}\n", key, oneOrManyOf(values));
  };
  add("precision", types);
  add("subject", {globOf(verdict.subject)});
  if (!verdict.variant.empty()) add("variant", {globOf(VariantName::parse(verdict.variant).base)});
  add("options", options);
  add("stress", stresses);
  if (verdict.status != Status::kFail) add("status", {std::string(nameOf(verdict.status))});
  add("cause", causesOf(finding));
  if (const std::string library = libraryOf(finding); !library.empty()) {
    add("library", {library});
    const Indices release = releaseOf(finding.platform.versions.at(library)).value_or(Indices{});
    for (const char* bound : {"from", "through"}) add(bound, {fmt::to_string(fmt::join(release, "."))});
  }
  if (!conditions.empty()) entry += fmt::format("    when: {{{}}}\n", fmt::join(conditions, ", "));
  add("reason", {verdict.cause ? verdict.cause->text : verdict.reason});
  return entry;
}

}  // namespace gpuconform
