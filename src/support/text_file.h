#pragma once

#include <fstream>
#include <string>
#include <string_view>

namespace gpuconform {

/// Opens a user's file for reading, past its byte order mark if it has one. Throws an InputError with the cause.
std::ifstream openInput(const std::string& path);

/// The whole of a settings or case file. Throws an InputError for a file over 64 MiB, or one that is not UTF-8 text.
std::string readTextFile(const std::string& path);

/// In one step, so that a reader or a kill finds a whole file. Throws an InputError with the cause and the `remedy`.
void replaceFile(const std::string& path, std::string_view content, std::string_view remedy = "choose another folder");

/// Creates a folder for output if it is missing. Throws an InputError unless files can be written there.
void prepareFolder(const std::string& path);

}  // namespace gpuconform
