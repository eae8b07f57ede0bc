#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace gpuconform {

/// A YAML document as plain nodes. yaml-cpp's own take several times the time and the memory.
struct YamlTree {
  struct Node {
    enum class Kind : std::uint8_t { kNothing, kText, kList, kMap };

    Kind kind;
    int line;
    std::string text = {};
    std::vector<const Node*> children = {};  ///< of a map: keys and values in turn
  };

  std::string fileName;
  std::deque<Node> nodes;  ///< the root comes first
};

/// Throws an InputError if the syntax is wrong.
YamlTree parseYaml(const std::string& text, const std::string& fileName);

}  // namespace gpuconform
