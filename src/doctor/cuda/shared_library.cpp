#include "src/doctor/cuda/shared_library.h"

#include <dlfcn.h>

#include "gpuconform/worker/subjects.h"
#include "src/doctor/facts.h"

namespace gpuconform::doctor {

SharedLibrary::SharedLibrary(std::string file)
    : file_(std::move(file)), handle_(dlopen(file_.c_str(), RTLD_LAZY)), loadError_(isLoaded() ? "" : dlerror()) {}

std::string SharedLibrary::pathOf(const char* name) const { return loadedLibrary("", "", requiredSymbol(name)).path; }

void* SharedLibrary::symbol(const char* name) const { return isLoaded() ? dlsym(handle_, name) : nullptr; }

void* SharedLibrary::requiredSymbol(const char* name) const {
  void* found = symbol(name);
  if (found == nullptr) throw StepFailed(Trouble::kNotRun, isLoaded() ? file_ + " has no " + name : loadError_);
  return found;
}

}  // namespace gpuconform::doctor
