#include "gpuconform/verdict/where.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/text.h"

namespace gpuconform {
namespace {

struct Range {
  Index first = std::numeric_limits<Index>::max();
  Index last = -1;
};

std::string describeRange(std::string_view name, Range range, Index size) {
  const std::string plural = fmt::format("{}{}", name, name.ends_with("ch") ? "es" : "s");
  const bool toTheEnd = range.last == size - 1;
  if (range.first == range.last) {
    if (toTheEnd || range.first == 0) return fmt::format("the {} {}", toTheEnd ? "last" : "first", name);
    return fmt::format("{} {}", name, withCommas(range.first));
  }
  if (toTheEnd && range.first == 1) return fmt::format("every {} but the first", name);
  if (toTheEnd) return fmt::format("all {} from {}", plural, withCommas(range.first));
  return fmt::format("{} {} to {}", plural, withCommas(range.first), withCommas(range.last));
}

}  // namespace

std::string describeWhere(const Operand& output, const Array& values, const std::vector<bool>& isBad) {
  const Indices shape = values.shape();
  std::vector<Range> ranges(shape.size());
  Index bad = 0;
  Index unwritten = 0;
  for (Index position = 0; position < values.size(); ++position) {
    if (!isBad[position]) continue;
    ++bad;
    unwritten += values.isPoisoned(position) ? 1 : 0;
    const Indices coordinates = values.coordinatesOf(position);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      ranges[axis] = {std::min(ranges[axis].first, coordinates[axis]), std::max(ranges[axis].last, coordinates[axis])};
    }
  }
  const std::string total = withCommas(values.size());
  if (bad == 1) return fmt::format("one element of {} {}", total, unwritten == 1 ? "was never written" : "differs");

  std::vector<std::string> places;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    // A range says something only if that many elements would not fall into it by chance.
    const double share =
        static_cast<double>(ranges[axis].last - ranges[axis].first + 1) / static_cast<double>(shape[axis]);
    const double density = static_cast<double>(bad) / (share * static_cast<double>(values.size()));
    if (share < 1 && (std::pow(share, bad) < 0.01 || density > 0.9)) {
      places.push_back(describeRange(output.axes[axis].name, ranges[axis], shape[axis]));
    }
  }
  std::string text =
      fmt::format("{} of {} elements {}", withCommas(bad), total, unwritten == bad ? "were never written" : "differ");
  if (!places.empty()) text += fmt::format(", in {}", fmt::join(places, " and "));
  if (places.empty() && bad < values.size() - values.size() / 100) text += ", spread over the output";
  if (unwritten != 0 && unwritten != bad) text += fmt::format(" ({} never written)", withCommas(unwritten));
  return text;
}

}  // namespace gpuconform
