#include "kernels/cudnn/handle.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "kernels/cudnn/common.h"

namespace gpuconform::cudnn {
namespace {

// Without some of these cuDNN says nothing: it offers a few engines in place of dozens, and numbers them anew.
void expectSubLibraries() {
  const std::filesystem::path main = loadedLibrary("", "", reinterpret_cast<const void*>(cudnnGetVersion)).path;
  for (const char* part : {"graph", "ops", "cnn", "heuristic", "engines_precompiled", "engines_runtime_compiled"}) {
    const std::string file = fmt::format("libcudnn_{}.so.{}", part, CUDNN_MAJOR);
    const auto loads = [](const std::filesystem::path& path) { return dlopen(path.c_str(), RTLD_LAZY) != nullptr; };
    if (loads(main.parent_path() / file) || loads(file)) continue;
    throw std::runtime_error(fmt::format("cuDNN cannot load {} ({}); install cuDNN again", file, dlerror()));
  }
}

void create(cudnnHandle_t* made) {
  expectSubLibraries();
  const cudnnStatus_t status = cudnnCreate(made);
  // There is no case to turn down yet, so a refusal means that this cuDNN does not work here at all.
  if (isRefusal(status)) throwFailure(Failure::kError, cudnnGetErrorString(status), std::source_location::current());
  check(status);
}

}  // namespace

Owned<cudnnHandle_t> createHandle() { return own<cudnnHandle_t>(create, cudnnDestroy); }

}  // namespace gpuconform::cudnn
