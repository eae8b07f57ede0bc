#include "src/verdict/yaml_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/support/text.h"

namespace gpuconform {

YamlValue YamlValue::parse(const std::string& text, const std::string& fileName) {
  const auto tree = std::make_shared<const YamlTree>(parseYaml(text, fileName));
  return {tree, &tree->nodes.front(), 1};
}

std::vector<YamlValue::Entry> YamlValue::entries(const Names& keys) const {
  if (node_->kind == Kind::kText || isList()) refuse("keys with values belong here; write them as {key: value}");
  std::vector<Entry> entries;
  for (std::size_t i = 0; i + 1 < node_->children.size(); i += 2) {
    const YamlValue name(tree_, node_->children[i], node_->children[i]->line);
    const std::string_view key = keys[name.read([&](const std::string& text) { return findName(keys, text, "key"); })];
    if (std::ranges::find(entries, key, &Entry::key) != entries.end()) {
      name.refuse(fmt::format("{} is given twice; keep one", key));
    }
    entries.push_back({key, {tree_, node_->children[i + 1], name.line_}});
  }
  return entries;
}

std::vector<YamlValue> YamlValue::items() const {
  if (!isList() && node_->kind != Kind::kNothing) refuse("a list belongs here; start each item with '- '");
  std::vector<YamlValue> items;
  for (const YamlTree::Node* item : node_->children) items.push_back({tree_, item, item->line});
  return items;
}

std::string YamlValue::text() const {
  if (node_->kind != Kind::kText) refuse("a single value belongs here; write one after the colon");
  return node_->text;
}

void YamlValue::expectVersionOne() const {
  if (text() != "1")
    refuse("this gpuconform reads version 1, not " + quote(text()) + "; upgrade it, or correct the version");
}

std::string YamlValue::place() const { return fmt::format("{}:{}", fileName(), line_); }

void YamlValue::refuse(const std::string& cause) const { throw InputError(place() + ": " + cause); }

}  // namespace gpuconform
