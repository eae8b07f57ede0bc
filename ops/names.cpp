#include "gpuconform/ops/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/text.h"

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

std::size_t findName(const Names& names, std::string_view word, std::string_view what) {
  const std::string lower = lowercase(word);
  if (const auto found = std::ranges::find(names, lower); found != names.end()) return found - names.begin();
  const std::string start = lower.substr(0, 40);
  const auto nearest = std::ranges::min(names, {}, [&](std::string_view name) { return editDistance(start, name); });
  throw InputError(fmt::format("unknown {} {}; did you mean '{}'? (choices: {})", what, quote(word), nearest,
                               fmt::join(names, ", ")));
}

}  // namespace gpuconform
