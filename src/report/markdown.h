#pragma once

#include <string>
#include <string_view>
#include <vector>

// GitHub's Markdown, for text that comes from cases, file names and workers.

namespace gpuconform {

/// `text` on one line, with nothing in it that would be taken for markup.
std::string markdownText(std::string_view text);

/// `text` on one line, as a code span.
std::string markdownCode(std::string_view text);

/// A table whose first row is its head. The cells are Markdown already, as the functions above return it.
std::string markdownTable(const std::vector<std::vector<std::string>>& rows);

}  // namespace gpuconform
