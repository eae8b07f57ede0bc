#include "gpuconform/ops/case_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "gpuconform/ops/input_error.h"
#include "src/support/hash.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// Takes the next word off `text`. Double quotes keep the spaces in a file name.
std::string takeWord(std::string_view& text) {
  text = trim(text);
  std::string word;
  bool inQuotes = false;
  for (; !text.empty() && (inQuotes || kSpace.find(text[0]) == std::string_view::npos); text.remove_prefix(1)) {
    expect(inQuotes || !text.starts_with("\xC2\xA0"), "it holds a no-break space, as web pages do; type a plain one");
    if (text[0] == '"') {
      inQuotes = !inQuotes;
    } else {
      word += text[0];
    }
  }
  expect(!inQuotes, "a double quote is not closed; add the second one");
  return word;
}

// Calls `function(field, text)` for each field that does not have its default.
template <class Function>
void forEachSetting(Case anyCase, Function function) {
  Case defaults = defaultsLike(anyCase);
  const Fields defaultFields = fieldsOf(defaults);
  const Fields fields = fieldsOf(anyCase);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (Indices* list = fields[i].as<Indices>();
        list && std::ranges::count(*list, list->front()) == std::ssize(*list)) {
      list->resize(1);
    }
    const std::string text = fields[i].text();
    if (text != fields[i].impliedText().value_or(defaultFields[i].text())) function(fields[i], text);
  }
}

std::string labelOf(const Field& field, const std::string& text) {
  std::string key(field.key);
  if (field.as<bool>() != nullptr) return key;
  if (std::holds_alternative<Choice>(field.member)) {
    constexpr std::array kNeedingTheirKey = {"fence", "scalar", "out", "scale"};
    const bool speaksForItself = std::ranges::count(kNeedingTheirKey, key) == 0 && key.find('_') == std::string::npos;
    return speaksForItself ? text : key + "_" + text;
  }
  if (field.as<std::string>() != nullptr && !parseReal(text)) {
    const std::string fileName = text.substr(text.rfind('/') + 1);
    return fmt::format("{}_{}_{:06x}", key,
                       asIdentifier(fileName.substr(0, std::min<std::size_t>(fileName.find('.'), 16))),
                       hashOf(0, text) >> 40);
  }
  return key + asIdentifier(text);
}

// By their spelling, these are all nearest to float.
void refuseOtherNamesOfTypes(const std::string& word) {
  static const std::map<std::string, std::string_view> kOurs = {
      {"fp16", "half"},           {"float16", "half"}, {"bf16", "bfloat16"}, {"fp8", "e4m3 or e5m2"},
      {"float8", "e4m3 or e5m2"}, {"fp64", "double"},  {"float64", "double"}};
  if (const auto found = kOurs.find(lowercase(word)); found != kOurs.end())
    throw InputError(fmt::format("unknown precision {}; write {}", quote(word), found->second));
}

}  // namespace

Case parseCase(std::string_view text) {
  const std::string op = takeWord(text);
  const std::string precision = takeWord(text);
  expect(!op.empty(), "the case is empty; write one such as 'gemm float m=64 n=64 k=64'");
  Case anyCase = defaultCase(op);
  expect(!precision.empty() && precision.find('=') == std::string::npos,
         "the precision is missing; write float, half or another type after the op");
  refuseOtherNamesOfTypes(precision);
  partOf<Op>(anyCase)->precision = parseName<Precision>(precision, "precision");
  applySettings(anyCase, text);
  return anyCase;
}

void applySettings(Case& anyCase, std::string_view settings) {
  const Fields fields = fieldsOf(anyCase);
  std::set<std::string_view> seen;
  while (!trim(settings).empty()) {
    const std::string word = takeWord(settings);
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == word.size()) {
      throw InputError(quote(word) + " is not a setting; write key=value, without spaces");
    }
    const Field& field = findField(fields, word.substr(0, equals));
    if (!seen.insert(field.key).second) throw InputError(fmt::format("{} is given twice; keep one", field.key));
    field.parse(word.substr(equals + 1));
  }
}

std::string caseText(const Case& anyCase) {
  std::string line = fmt::format("{} {}", opNameOf(anyCase), nameOf(precisionOf(anyCase)));
  forEachSetting(anyCase, [&](const Field& field, const std::string& text) {
    const bool needsQuotes = text.find_first_of(" \t\r\n#") != std::string::npos;
    line += fmt::format(" {0}={2}{1}{2}", field.key, text, needsQuotes ? "\"" : "");
  });
  return line;
}

std::string caseLabel(const Case& anyCase) {
  std::string label;
  forEachSetting(anyCase, [&](const Field& field, const std::string& text) {
    label += (label.empty() ? "" : "_") + labelOf(field, text);
  });
  return label;
}

}  // namespace gpuconform
