#include "src/support/spelling.h"

#include <algorithm>
#include <numeric>

namespace gpuconform {
namespace {

std::size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view nearestName(const Names& names, std::string_view word) {
  const std::string_view start = word.substr(0, 100);
  return std::ranges::min(names, {}, [&](std::string_view name) { return editDistance(start, name); });
}

}  // namespace gpuconform
