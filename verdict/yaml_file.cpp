#include "gpuconform/verdict/yaml_file.h"

#include <fmt/format.h>
#include <yaml-cpp/emitfromevents.h>

#include <algorithm>
#include <sstream>

#include "gpuconform/ops/text.h"

namespace gpuconform {

YamlValue::YamlValue(const YAML::Node& node, std::string fileName, int line)
    : node_(node), fileName_(std::move(fileName)), line_(line) {}

YamlValue YamlValue::parse(const std::string& text, const std::string& fileName) {
  try {
    // Not LoadAll, which finds documents without end after a stray comma.
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    YAML::Emitter sink;
    YAML::EmitFromEvents events(sink);
    if (parser.HandleNextDocument(events) && parser.HandleNextDocument(events))
      throw InputError(fileName + ": holds more than one YAML document; remove the '---' or the stray comma");
    return {YAML::Load(text), fileName, 1};
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}: is not valid YAML: {}; check the brackets, and use plain spaces, not tabs",
                                 fileName, error.mark.line + 1, quote(error.msg)));
  }
}

std::vector<YamlValue::Entry> YamlValue::entries(const Names& keys) const {
  if (!node_.IsMap() && !node_.IsNull()) refuse("keys with values belong here; write them as {key: value}");
  std::vector<Entry> entries;
  for (const auto& pair : node_) {
    const YamlValue name(pair.first, fileName_, pair.first.Mark().line + 1);
    const std::string_view key = keys[name.read([&](const std::string& text) { return findName(keys, text, "key"); })];
    if (std::ranges::find(entries, key, &Entry::key) != entries.end()) {
      name.refuse(fmt::format("{} is given twice; keep one", key));
    }
    entries.push_back({key, {pair.second, fileName_, name.line_}});
  }
  return entries;
}

std::vector<YamlValue> YamlValue::items() const {
  if (!node_.IsSequence() && !node_.IsNull()) refuse("a list belongs here; start each item with '- '");
  std::vector<YamlValue> items;
  for (const YAML::Node& item : node_) items.push_back({item, fileName_, item.Mark().line + 1});
  return items;
}

std::string YamlValue::text() const {
  if (!node_.IsScalar()) refuse("a single value belongs here; write one after the colon");
  return node_.Scalar();
}

void YamlValue::expectVersionOne() const {
  if (text() != "1")
    refuse("this gpuconform reads version 1, not " + quote(text()) + "; upgrade it, or correct the version");
}

std::string YamlValue::place() const { return fmt::format("{}:{}", fileName_, line_); }

void YamlValue::refuse(const std::string& cause) const { throw InputError(place() + ": " + cause); }

}  // namespace gpuconform
