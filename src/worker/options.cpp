#include "gpuconform/worker/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/worker/call.h"
#include "src/support/hash.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

std::size_t placeOf(const std::string& wanted, std::size_t count, const Options::NameOfValue& nameOfValue,
                    std::string_view what) {
  for (std::size_t place = 0; place < count; ++place) {
    if (nameOfValue(place) == wanted) return place;
  }
  throw Unsupported(fmt::format("the {} {} is not on offer for this case", what, quote(wanted)));
}

// Names would be twice as long with these.
bool isOff(std::string_view value) {
  constexpr std::array kOff = {"0", "1", "false", "auto", "undefined"};
  return std::ranges::count(kOff, value) > 0;
}

// Most combinations of a library's options are invalid, and the valid ones lie near the usual or the first values.
std::size_t drawnPlace(std::uint64_t bits, std::size_t count, std::size_t usual) {
  const std::uint64_t way = scramble(bits) % 3;
  if (way == 0) return usual;
  if (way == 1) return bits % count;
  return static_cast<std::size_t>(std::pow(static_cast<double>(count), unitInterval(bits))) % count;
}

}  // namespace

std::uint64_t Options::nextBits() { return *(draw_ = hashOf(draw_.value(), 0)); }

std::size_t Options::variant(std::size_t count, const NameOfValue& nameOfValue) {
  if (count == 0) throw Unsupported("no variant takes the case");
  const std::size_t place = draw_ ? nextBits() % count : placeOf(wanted_.base, count, nameOfValue, "variant");
  chosen_.base = nameOfValue(place);
  return place;
}

std::size_t Options::choose(std::string_view option, std::size_t count, const NameOfValue& nameOfValue,
                            std::size_t usual) {
  expect(asked_.emplace(option).second, "the option " + quote(option) + " is asked for twice; give each its own name");
  std::size_t place = draw_ ? drawnPlace(nextBits(), count, usual) : usual;
  if (const std::optional<std::string> wanted = wanted_.valueOf(option)) {
    place = placeOf(*wanted, count, nameOfValue, option);
    ++optionsRead_;
  }
  std::string value = nameOfValue(place);
  if (place != usual || !isOff(value)) chosen_.options.emplace_back(option, std::move(value));
  return place;
}

Index Options::number(std::string_view option, const Indices& values) {
  return values[choose(option, values.size(), [&](std::size_t place) { return std::to_string(values[place]); })];
}

bool Options::flag(std::string_view option) {
  return choose(option, 2, [](std::size_t place) { return place == 0 ? "false" : "true"; }) == 1;
}

std::string Options::name() const {
  if (!draw_ && (optionsRead_ < wanted_.options.size() || chosen_.base != wanted_.base))
    throw Unsupported("the subject has no variant " + quote(wanted_.text()));
  // Or else it would pass for unsupported in a rerun, and after a restart.
  expect(VariantName::parse(chosen_.text()) == chosen_,
         "the variant " + quote(chosen_.text()) +
             " cannot be read back; keep ':' out of a variant's own name, ',' and '=' out of an option's, '=' out of "
             "a value, and spaces off their ends");
  return chosen_.text();
}

}  // namespace gpuconform
