#pragma once

#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "gpuconform/ops/index.h"

namespace gpuconform {

/// What a subject demands of one key of a case. The cases of a tier are fitted to that.
struct Need {
  static constexpr Index kUnbounded = std::numeric_limits<Index>::max();

  std::string key;
  std::vector<std::string> values = {};  ///< as a case spells them; if there are any, the rest does not count
  Index step = 1;
  Index atLeast = 0;
  Index atMost = kUnbounded;

  bool operator==(const Need&) const = default;

  static Need oneOf(std::string name, std::vector<std::string> listed) { return {std::move(name), std::move(listed)}; }
  static Need multipleOf(std::string name, Index factor) { return {std::move(name), {}, factor}; }
  static Need between(std::string name, Index lowest, Index highest) {
    return {std::move(name), {}, 1, lowest, highest};
  }
};

using Needs = std::vector<Need>;

}  // namespace gpuconform
