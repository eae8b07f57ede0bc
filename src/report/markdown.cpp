#include "src/report/markdown.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "src/report/console.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

bool isAlphanumericAt(std::string_view line, std::size_t i) {
  return i < line.size() && std::isalnum(static_cast<unsigned char>(line[i])) != 0;
}

// Escapes only what could have an effect where it stands, so that the source stays readable in a log.
bool isMarkupAt(std::string_view line, std::size_t i) {
  const std::string_view before = line.substr(0, i);
  const bool endsListNumber =
      i > 0 && before.find_first_not_of("0123456789") == std::string_view::npos && !isAlphanumericAt(line, i + 1);
  switch (line[i]) {
    case '_':
      return !isAlphanumericAt(line, i - 1) || !isAlphanumericAt(line, i + 1);
    case '-':
    case '+':
    case '=':
      return i == 0;
    case ')':
      return endsListNumber;
    case '.':
      return endsListNumber || before.ends_with("www");
    case ':':  // of a link or an emoji
      return i + 1 < line.size() && line[i + 1] != ' ';
    default:
      return std::string_view("\\`*[]<>&~#$@").find(line[i]) != std::string_view::npos;
  }
}

std::string tableRow(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) row += fmt::format(" {} |", fmt::join(split(cell, '|'), "\\|"));
  return row + "\n";
}

}  // namespace

std::string markdownText(std::string_view text) {
  const std::string line = onOneLine(text);
  std::string escaped;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (isMarkupAt(line, i)) escaped += '\\';
    escaped += line[i] == '|' ? std::string("&#124;") : std::string(1, line[i]);
  }
  return escaped;
}

std::string markdownCode(std::string_view text) {
  const std::string line = onOneLine(text);
  if (line.empty()) return "";
  std::string fence = "`";
  while (line.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

std::string markdownTable(const std::vector<std::vector<std::string>>& rows) {
  std::string table;
  for (const auto& row : rows) {
    table += tableRow(row);
    if (&row == &rows.front()) table += tableRow(std::vector<std::string>(row.size(), "---"));
  }
  return table;
}

}  // namespace gpuconform
