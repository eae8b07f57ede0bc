#include "gpuconform/ops/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/input_error.h"
#include "src/support/spelling.h"
#include "src/support/text.h"

namespace gpuconform {

std::size_t findName(const Names& names, std::string_view word, std::string_view what) {
  const std::string lower = lowercase(word);
  if (const auto found = std::ranges::find(names, lower); found != names.end()) return found - names.begin();
  const std::string_view nearest = nearestName(names, lower);
  throw InputError(fmt::format("unknown {} {}; did you mean '{}'? (choices: {})", what, quote(word), nearest,
                               fmt::join(names, ", ")));
}

}  // namespace gpuconform
