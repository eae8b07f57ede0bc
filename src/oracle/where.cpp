#include "src/oracle/where.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/support/parallel.h"
#include "src/support/text.h"
#include "src/tensor/cursor.h"

namespace gpuconform {
namespace {

struct Range {
  Index first = std::numeric_limits<Index>::max();
  Index last = -1;

  void cover(Range other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

// Of the bad elements.
struct Extent {
  std::vector<Range> ranges;  // by axis
  Index unwritten = 0;

  void operator+=(const Extent& other) {
    ranges.resize(std::max(ranges.size(), other.ranges.size()));
    for (std::size_t axis = 0; axis < other.ranges.size(); ++axis) ranges[axis].cover(other.ranges[axis]);
    unwritten += other.unwritten;
  }
};

Extent extentOf(const Array& values, const PositionSet& isBad) {
  return sumBlocks(values.size(), [&](Index begin, Index end) {
    if (isBad.sizeOfBlockAt(begin) == 0) return Extent{};
    Extent extent{std::vector<Range>(values.shape().size())};
    const bool hasPoison = values.countPoison(begin, end) > 0;
    for (Cursor cursor(values, begin); cursor.position() < end; cursor.advance()) {
      if (!isBad[cursor.position()]) continue;
      extent.unwritten += hasPoison && values.isPoisoned(cursor.position()) ? 1 : 0;
      const Indices& at = cursor.coordinates();
      for (std::size_t axis = 0; axis < at.size(); ++axis) extent.ranges[axis].cover({at[axis], at[axis]});
    }
    return extent;
  });
}

std::string describeRange(std::string_view name, Range range, Index size) {
  const std::string plural = name == "query" ? "queries" : fmt::format("{}{}", name, name.ends_with("ch") ? "es" : "s");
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

std::string describeWhere(const Operand& output, const Array& values, const PositionSet& isBad) {
  const Indices shape = values.shape();
  const auto [ranges, unwritten] = extentOf(values, isBad);
  const Index bad = isBad.size();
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
