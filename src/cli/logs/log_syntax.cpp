#include "src/cli/logs/log_syntax.h"

#include <algorithm>

#include "src/support/text.h"

namespace gpuconform {
namespace {

std::string_view valueIn(std::string_view text) {
  for (const std::string_view marker : {"val=", "addr=", "type="}) {
    std::string_view value = after(text, marker).value_or("");
    if (value.empty()) continue;
    if (value.starts_with("POINTER")) return value;
    // An enumerator comes with its number: "CUBLAS_OP_T(1)".
    return trim(value.substr(0, value.find_first_of("(;:")));
  }
  return {};
}

}  // namespace

std::optional<std::string_view> after(std::string_view text, std::string_view marker) {
  const std::size_t found = text.find(marker);
  if (found == std::string_view::npos) return std::nullopt;
  return text.substr(found + marker.size());
}

void addArgumentLine(std::string_view text, LogEntry& call) {
  constexpr std::size_t kIndent = 4;
  constexpr std::size_t kDeepest = 16;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return;
  LogEntry* parent = &call;
  const std::size_t depth = std::min(text.find_first_not_of(' ') / kIndent, kDeepest);
  for (std::size_t level = 1; level < depth && !parent->members.empty(); ++level) parent = &parent->members.back();
  parent->members.push_back({std::string(trim(text.substr(0, colon))), std::string(valueIn(text.substr(colon)))});
}

std::vector<LogEntry> parseArgumentList(std::string_view text) {
  std::vector<LogEntry> arguments;
  bool inBrackets = false;
  for (std::string_view word : split(trim(text), ' ')) {
    if (const std::size_t opening = word.find("=["); opening != std::string_view::npos) {
      arguments.push_back({std::string(word.substr(0, opening)), {}});
      word.remove_prefix(opening + 2);
      inBrackets = true;
    }
    const bool closes = word.ends_with(']');
    if (closes) word.remove_suffix(1);
    if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
      (inBrackets ? arguments.back().members : arguments)
          .push_back({std::string(word.substr(0, equals)), std::string(word.substr(equals + 1))});
    }
    if (closes) inBrackets = false;
  }
  return arguments;
}

}  // namespace gpuconform
