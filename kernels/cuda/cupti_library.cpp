#include "kernels/cuda/cupti_library.h"

#include <cuda.h>
#include <cupti_version.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "gpuconform/worker/probe.h"
#include "gpuconform/worker/subjects.h"

namespace gpuconform {
namespace {

// Toolkits often keep CUPTI in a folder where the loader does not look.
void* load() {
  const std::string file = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
  for (const std::string& path : {file, GPUCONFORM_CUPTI_FOLDER "/" + file}) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
  }
  throw ProbeUnavailable(fmt::format(
      "CUPTI cannot be loaded ({}); install this part of the CUDA Toolkit, or add its folder to LD_LIBRARY_PATH",
      dlerror()));
}

std::string_view reasonAndRemedy(CUptiResult status) {
  switch (status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "the driver lets only administrators profile; run as root (in a container, with CAP_SYS_ADMIN), or load "
             "the nvidia module with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "a profiler, debugger or sanitizer is attached to the worker; run without it";
    case CUPTI_ERROR_HARDWARE_BUSY:
      return "another program holds the GPU's counters; stop it, or for DCGM run 'dcgmi profile --pause'";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "this virtual GPU may not be profiled; ask the host's administrator to allow it";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
#if CUPTI_API_VERSION >= 26  // CUDA 12.8
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
#endif
      return "a GPU of this kind, or in this mode, cannot be profiled; use another";
    case CUPTI_ERROR_OUT_OF_MEMORY:
      return "CUPTI has too little memory; free some on the GPU";
    default:
      return "CUPTI does not work here; check that it fits the driver and the GPU, and that no other profiler or "
             "sandbox is in the way";
  }
}

}  // namespace

void* findInCupti(const char* function) {
  static void* const library = load();
  if (void* found = dlsym(library, function)) return found;
  throw ProbeUnavailable(fmt::format("the CUPTI that was loaded has no {}; install a later one", function));
}

void loadBesideCupti(const char* file) {
  const std::filesystem::path cupti = loadedLibrary("", "", findInCupti("cuptiGetResultString")).path;
  dlopen((cupti.parent_path() / file).c_str(), RTLD_LAZY);  // if it is not there, CUPTI looks further
}

void checkCupti(CUptiResult status, std::string_view function) {
  if (status == CUPTI_SUCCESS) return;
  const char* name = "an unknown error";
  GPUCONFORM_CUPTI_FUNCTION(cuptiGetResultString)(status, &name);
  throw ProbeUnavailable(fmt::format("{} ({} from {})", reasonAndRemedy(status), name, function));
}

bool attempt(std::string_view flag, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{} gives nothing for this run: {}\n", flag, error.what());
    return false;
  }
}

}  // namespace gpuconform
