#include "src/verdict/condition.h"

#include <algorithm>
#include <set>

#include "src/support/text.h"

namespace gpuconform {
namespace {

struct Comparison {
  explicit Comparison(std::string_view text) {
    const std::size_t length = std::min(text.find_first_not_of("<>=!"), text.size());
    sign = length == 0 ? "=" : text.substr(0, length);
    value = trim(text.substr(length));
  }

  std::string_view sign;
  std::string_view value;
};

// As a case would spell it. It overwrites the field.
std::string spelled(const Field& field, std::string_view value) {
  field.parse(trim(value));
  return field.text();
}

double boundOf(const Field& field, std::string_view value, std::string_view alternative) {
  const auto bound = parseReal(spelled(field, value));
  expect(bound.has_value(), quote(alternative) + " orders what is not a number; use = or !=");
  return *bound;
}

// Of a value per axis, the largest counts.
double largestOf(std::string_view values) {
  double largest = -HUGE_VAL;
  for (const std::string_view part : split(values, ',')) largest = std::max(largest, parseReal(part).value_or(largest));
  return largest;
}

// What follows `words` at the start of an alternative.
std::optional<std::string_view> after(std::string_view words, std::string_view alternative) {
  if (!lowercase(alternative).starts_with(words)) return std::nullopt;
  return trim(alternative.substr(words.size()));
}

bool holds(Case anyCase, const std::string& key, std::string_view alternative) {
  const Fields fields = fieldsOf(anyCase);
  const Field& field = findField(fields, key);
  const std::string actual = field.text();
  const double largest = largestOf(actual);
  if (const auto name = after("same as ", alternative)) {
    const Field& other = findField(fields, *name);
    expect(&other != &field && other.member.index() == field.member.index(),
           quote(alternative) + " needs another key with values of the same kind");
    return actual == other.text();
  }
  const auto divisor = after("multiple of ", alternative);
  if (const auto number = divisor ? divisor : after("no multiple of ", alternative)) {
    const double step = boundOf(field, *number, alternative);
    expect(step > 0, quote(alternative) + " needs a number above 0");
    return (std::fmod(largest, step) == 0) == divisor.has_value();
  }
  const std::size_t dots = alternative.find("..");
  if (dots != std::string_view::npos && field.as<std::string>() == nullptr) {  // a path may have two dots
    const double first = boundOf(field, alternative.substr(0, dots), alternative);
    const double last = boundOf(field, alternative.substr(dots + 2), alternative);
    expect(first <= last, quote(alternative) + " is an empty range; swap its ends");
    return first <= largest && largest <= last;
  }
  const auto [sign, value] = Comparison(alternative);
  findName({"=", "!=", "<", "<=", ">", ">="}, sign, "comparison");
  if (sign == "=" || sign == "!=") return (actual == spelled(field, value)) == (sign == "=");
  expect(value.find_first_of("<>") == std::string_view::npos,
         quote(alternative) + " has two bounds; write a range, as in 448..1023");
  const double bound = boundOf(field, value, alternative);
  return largest == bound ? sign.ends_with('=') : sign.starts_with('<') == (largest < bound);
}

}  // namespace

bool Condition::holdsFor(const Case& anyCase) const {
  return std::ranges::any_of(alternatives, [&](const std::string& each) { return holds(anyCase, key, each); });
}

bool Condition::excludesNothing() const {
  std::set<std::string> excluded;
  double allAbove = HUGE_VAL;
  double allBelow = -HUGE_VAL;
  for (const std::string& alternative : alternatives) {
    const auto [sign, value] = Comparison(alternative);
    if (sign == "!=") excluded.insert(lowercase(value));
    if (sign.starts_with('>')) allAbove = std::min(allAbove, largestOf(value));
    if (sign.starts_with('<')) allBelow = std::max(allBelow, largestOf(value));
  }
  return excluded.size() > 1 || allAbove < allBelow;
}

}  // namespace gpuconform
