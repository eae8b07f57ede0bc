#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconform {

inline constexpr std::string_view kSpace = " \t\r\n";

std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
bool matchesGlob(const std::string& glob, const std::string& text);

/// A user's text as part of a one-line message: in quotes, cut when long, control characters replaced.
std::string quote(std::string_view text);

/// `text` without the control characters by which a worker or a file name could drive a terminal.
std::string printable(std::string text);

/// `text` without line breaks or other control characters, by which it could pass for a line of ours.
std::string onOneLine(std::string_view text);

/// `text` as one word of a shell command.
std::string shellWord(std::string_view text);

/// `text` in letters, digits and underscores, as the name of a test needs it: -0.5 becomes m0p5.
std::string asIdentifier(std::string text);

/// 1048561 as "1,048,561".
std::string withCommas(std::int64_t number);

/// "1 check", "2,000 checks".
std::string counted(std::int64_t count, std::string_view noun);
std::string byteSize(double bytes);

std::optional<std::int64_t> parseInteger(std::string_view text);

/// Decimal or hexadecimal notation, inf or nan.
std::optional<double> parseReal(std::string_view text);

}  // namespace gpuconform
