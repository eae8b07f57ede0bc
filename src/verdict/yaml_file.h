#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/names.h"
#include "src/verdict/yaml_tree.h"

namespace gpuconform {

/// A value in a settings file that knows its place, so that every error names the file and the line.
class YamlValue {
 public:
  /// The root of `text`. Throws an InputError if the syntax is wrong.
  static YamlValue parse(const std::string& text, const std::string& fileName);

  struct Entry;

  /// The entries of a mapping. Each key must be one of `keys`, in any letter case, and appear once.
  [[nodiscard]] std::vector<Entry> entries(const Names& keys) const;
  [[nodiscard]] std::vector<YamlValue> items() const;
  [[nodiscard]] bool isList() const { return node_->kind == Kind::kList; }
  [[nodiscard]] std::string text() const;

  /// `interpret(text())`, with the place added to its errors.
  template <class Interpret>
  auto read(Interpret interpret) const {
    const std::string value = text();
    try {
      return interpret(value);
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  /// Refuses every format version but 1.
  void expectVersionOne() const;

  [[nodiscard]] const std::string& fileName() const { return tree_->fileName; }
  [[nodiscard]] std::string place() const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  using Kind = YamlTree::Node::Kind;

  YamlValue(std::shared_ptr<const YamlTree> tree, const YamlTree::Node* node, int line)
      : tree_(std::move(tree)), node_(node), line_(line) {}

  std::shared_ptr<const YamlTree> tree_;
  const YamlTree::Node* node_;
  int line_;
};

struct YamlValue::Entry {
  std::string_view key;  ///< as spelled in `keys`
  YamlValue value;
};

}  // namespace gpuconform
