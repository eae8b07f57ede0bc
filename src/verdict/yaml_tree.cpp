#include "src/verdict/yaml_tree.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "gpuconform/ops/input_error.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

using Node = YamlTree::Node;
using Kind = Node::Kind;
using Style = YAML::EmitterStyle::value;
using YAML::anchor_t;
using YAML::Mark;

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view source, YamlTree& tree) : source_(source), tree_(tree) {}

  void OnDocumentStart(const Mark& /*mark*/) override {
    if (!tree_.nodes.empty())
      throw InputError(
          tree_.fileName +
          ": holds more than one YAML document; remove the '---' or the stray comma, and use plain spaces");
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& mark, anchor_t anchor) override { add(Kind::kNothing, mark, "?", anchor); }
  void OnAlias(const Mark& /*mark*/, anchor_t anchor) override { open_.back()->children.push_back(anchors_[anchor]); }

  // To YAML, an unquoted `!= x` is an x with the tag `!=`.
  void OnScalar(const Mark& mark, const std::string& tag, anchor_t anchor, const std::string& value) override {
    const bool isComparison = tag.starts_with("!=");
    add(Kind::kText, mark, isComparison ? "?" : tag, anchor).text = isComparison ? tag + value : value;
  }

  void OnSequenceStart(const Mark& mark, const std::string& tag, anchor_t anchor, Style /*style*/) override {
    open_.push_back(&add(Kind::kList, mark, tag, anchor));
  }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnMapStart(const Mark& mark, const std::string& tag, anchor_t anchor, Style /*style*/) override {
    open_.push_back(&add(Kind::kMap, mark, tag, anchor));
  }
  void OnMapEnd() override { open_.pop_back(); }

 private:
  Node& add(Kind kind, const Mark& mark, const std::string& tag, anchor_t anchor) {
    // Dropping a tag would turn a negation into its opposite. Quoted text has the tag '!' too, unwritten.
    const bool isWritten =
        tag != "!" || source_.substr(std::min<std::size_t>(mark.pos, source_.size())).starts_with('!');
    if (tag.starts_with('!') && isWritten) {
      throw InputError(fmt::format("{}:{}: YAML takes {} for a tag; for 'is not', write \"!= x\" with one value",
                                   tree_.fileName, mark.line + 1, quote(tag)));
    }
    Node& node = tree_.nodes.emplace_back(Node{kind, mark.line + 1});
    if (!open_.empty()) open_.back()->children.push_back(&node);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = &node;
    return node;
  }

  std::string_view source_;
  YamlTree& tree_;
  std::vector<Node*> open_;
  std::map<anchor_t, const Node*> anchors_;
};

}  // namespace

YamlTree parseYaml(const std::string& text, const std::string& fileName) {
  YamlTree tree{fileName, {}};
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    TreeBuilder builder(text, tree);
    while (parser.HandleNextDocument(builder)) continue;
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format(
        "{}:{}: is not valid YAML: {}; check the brackets, put quotes around a value that starts with > or *, and use "
        "plain spaces, not tabs",
        fileName, error.mark.line + 1, quote(error.msg)));
  }
  if (tree.nodes.empty()) tree.nodes.push_back({Kind::kNothing, 1});
  return tree;
}

}  // namespace gpuconform
