#include "src/support/text_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "gpuconform/ops/input_error.h"

namespace gpuconform {

std::ifstream openInput(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path + ": cannot be read: " + std::strerror(errno) + "; check the path");
  if (std::filesystem::is_directory(path)) throw InputError(path + ": is a folder; name a file");
  if (file.peek() == 0xEF) file.ignore(3);
  file.clear();
  return file;
}

std::string readTextFile(const std::string& path) {
  constexpr std::size_t kLargest = std::size_t{64} << 20;
  std::ifstream file = openInput(path);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), file.gcount());
    if (text.size() > kLargest) throw InputError(path + ": is larger than the limit of 64 MiB; split it");
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError(path + ": holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8 text");
  }
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

void replaceFile(const std::string& path, std::string_view content, std::string_view remedy) {
  const std::string draft = fmt::format("{}.{}.part", path, getpid());
  std::ofstream stream(draft, std::ios::binary);
  stream << content;
  stream.close();
  if (stream && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  std::remove(draft.c_str());
  throw InputError(fmt::format("{}: cannot be written: {}; {}", path, cause, remedy));
}

void prepareFolder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw InputError(path + ": cannot be written: " + error.message() + "; choose another folder");
}

}  // namespace gpuconform
