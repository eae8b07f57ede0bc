#include "src/support/cpu.h"

#include <fmt/format.h>

#include <fstream>

#include "src/support/text.h"
#include "src/support/vector_unit.h"

namespace gpuconform {
namespace {

std::string modelName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
  }
  return "unnamed CPU";
}

}  // namespace

std::string describeCpu() { return fmt::format("{} ({})", modelName(), nameOf(vectorUnit())); }

}  // namespace gpuconform
