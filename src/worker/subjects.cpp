#include "gpuconform/worker/subjects.h"

#include <dlfcn.h>

#include <filesystem>

namespace gpuconform {

Library loadedLibrary(std::string name, std::string version, const void* symbol) {
  Dl_info info{};
  const std::string path = dladdr(symbol, &info) != 0 ? std::filesystem::weakly_canonical(info.dli_fname).string() : "";
  return {std::move(name), std::move(version), path};
}

}  // namespace gpuconform
