#include "gpuconform/ops/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "gpuconform/ops/input_error.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

Index parseSize(std::string_view key, std::string_view text) {
  const auto value = parseInteger(text);
  if (!value || *value < 0 || *value > Index{1} << 56) {
    throw InputError(fmt::format("{} is {}; write a whole number from 0 to 2^56, in digits", key, quote(text)));
  }
  return *value;
}

double parseFinite(std::string_view key, std::string_view text) {
  const auto value = parseReal(text);
  if (!value || !std::isfinite(*value)) {
    throw InputError(fmt::format("{} is {}; write a finite number, such as 0.5", key, quote(text)));
  }
  return *value;
}

std::string_view chosenName(const Choice& choice) {
  const bool isImplied = choice.implied && static_cast<Precision>(*choice.value) == kImpliedType;
  return isImplied ? nameOf(*choice.implied) : choice.names().at(*choice.value);
}

}  // namespace

std::string Field::text() const {
  return std::visit(
      Overloaded{[](const Choice& choice) { return std::string(chosenName(choice)); },
                 [](Indices* list) { return fmt::format("{}", fmt::join(*list, ",")); },
                 [&](Index*) { return fmt::to_string(size()); }, [&](double*) { return fmt::to_string(real()); },
                 [](auto* value) { return fmt::to_string(*value); }},
      member);
}

std::optional<std::string> Field::impliedText() const {
  if (const auto* choice = std::get_if<Choice>(&member); choice != nullptr && choice->implied)
    return std::string(nameOf(*choice->implied));
  if (!impliedNumber) return std::nullopt;
  return as<Index>() != nullptr ? fmt::to_string(static_cast<Index>(*impliedNumber)) : fmt::to_string(*impliedNumber);
}

Index Field::size() const {
  const Index given = *std::get<Index*>(member);
  return given == kImpliedSize && impliedNumber ? static_cast<Index>(*impliedNumber) : given;
}

double Field::real() const {
  const double given = *std::get<double*>(member);
  return std::isnan(given) ? impliedNumber.value_or(given) : given;
}

void Field::parse(std::string_view text) const {
  std::visit(Overloaded{[&](Index* size) { *size = parseSize(key, text); },
                        [&](double* real) { *real = parseFinite(key, text); },
                        [&](bool* flag) { *flag = findName({"false", "true"}, text, key) == 1; },
                        [&](std::string* source) { *source = text; },
                        [&](const Choice& choice) { *choice.value = findName(choice.names(), text, key); },
                        [&](Indices* list) {
                          list->clear();
                          for (const std::string_view part : split(text, ',')) list->push_back(parseSize(key, part));
                        }},
             member);
}

const Field& findField(const Fields& fields, std::string_view key) {
  Names keys;
  for (const Field& field : fields) keys.push_back(field.key);
  return fields[findName(keys, key, "key")];
}

}  // namespace gpuconform
