#include "src/inputs/read_case.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/inputs/memory_need.h"
#include "src/inputs/source.h"
#include "src/ops/type_check.h"
#include "src/support/text.h"
#include "src/support/text_file.h"

namespace gpuconform {

namespace {

std::string_view withoutComment(std::string_view line) {
  bool inQuotes = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') inQuotes = !inQuotes;
    if (line[i] == '#' && !inQuotes) return line.substr(0, i);
  }
  return line;
}

}  // namespace

Case readCase(std::string_view text, std::vector<std::string>& notes) {
  Case anyCase = parseCase(text);
  checkTypes(anyCase);
  std::vector<std::pair<std::string_view, Array>> given;
  for (const Field& field : fieldsOf(anyCase)) {
    const std::string* source = field.as<std::string>();
    if (source == nullptr || source->empty()) continue;
    const Precision precision = typeOfOperand(anyCase, field.key).value_or(Precision::kDouble);  // or refused below
    const Loaded loaded = loadSource(*source, precision);
    given.emplace_back(field.key, loaded.array);
    if (loaded.rounded) {
      notes.push_back(fmt::format("{}: values are rounded to {}, once, for the subject and the reference alike",
                                  *source, nameOf(precision)));
    }
  }
  // A single value fits any shape, so it has the last word on the sizes.
  std::ranges::stable_partition(given,
                                [](const auto& each) { return each.second.pattern() || each.second.size() != 1; });
  for (const auto& each : given) std::visit([&](auto& op) { op.adopt(each.first, each.second.shape()); }, anyCase);
  checkCase(anyCase);
  if (const auto shortfall = memoryShortfall(piecesOf(anyCase).front()))
    throw InputError(*shortfall + "; use smaller sizes");
  for (const Operand& operand : operandsOf(anyCase)) {
    const auto found = std::ranges::find(given, operand.name, [](const auto& each) { return each.first; });
    if (found != given.end())
      withPlace(isFile(operand.source) ? operand.source : quote(operand.source),
                [&] { asOperand(found->second, operand); });
  }
  return anyCase;
}

std::vector<Case> readCaseFile(const std::string& path, std::vector<std::string>& notes) {
  const std::string text = readTextFile(path);
  std::vector<Case> cases;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::string_view content = trim(withoutComment(line));
    if (content.empty()) continue;
    cases.push_back(withPlace(fmt::format("{}:{}", path, number), [&] { return readCase(content, notes); }));
  }
  if (cases.empty()) throw InputError(path + ": holds no case; add a line such as 'gemm float m=64 n=64 k=64'");
  return cases;
}

}  // namespace gpuconform
