#pragma once

#include <optional>
#include <string_view>

#include "src/cli/logs/log_entry.h"

namespace gpuconform {

/// Adds an argument line of cuBLAS or cuDNN to the call, under the argument that its indentation says.
/// `text` is what follows the "i!": "  m: type=int; val=10". A descriptor's value is its type.
void addArgumentLine(std::string_view text, LogEntry& call);

/// The arguments in a line of cuBLASLt: "A=0X7FED40800000 Adesc=[type=R_32F rows=4096] beta=0".
std::vector<LogEntry> parseArgumentList(std::string_view text);

/// What follows the first `marker` in `text`.
std::optional<std::string_view> after(std::string_view text, std::string_view marker);

}  // namespace gpuconform
