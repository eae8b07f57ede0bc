#include "src/doctor/cuda/libraries.h"

#include <cublas_v2.h>
#include <cusparse.h>
#include <fmt/format.h>

#include "gpuconform/kernels/cuda/status.h"
#include "src/doctor/cuda/driver.h"
#include "src/support/text.h"

namespace gpuconform::doctor {
namespace {

// Not from cuDNN's header, which may be what is missing.
constexpr int kCudnnMajor = 9;

// The major version nearest to the needed one that the loader does find.
std::optional<int> otherMajorOf(const std::string& name, int needed) {
  for (const int step : {-1, 1, -2, 2, -3, 3}) {
    if (SharedLibrary(fileOfLibrary(name, needed + step)).isLoaded()) return needed + step;
  }
  return std::nullopt;
}

LibraryFacts describeLibrary(const std::string& name, int major) {
  LibraryFacts facts;
  facts.name = lowercase(name);
  facts.neededMajor = major;
  const SharedLibrary library(fileOfLibrary(name, major));
  const std::string getProperty = name + "GetProperty";
  const auto problem = problemOf([&] {
    facts.version = versionFrom(library.require<int(libraryPropertyType, int*)>(getProperty.c_str()));
    facts.path = library.pathOf(getProperty.c_str());
  });
  if (problem) facts.loadError = problem->detail;
  facts.foundMajor = problem ? otherMajorOf(name, major) : std::stoi(*facts.version);
  return facts;
}

}  // namespace

ToolkitFacts describeToolkit() {
  return {cudaVersionOf(CUDA_VERSION),
          GPUCONFORM_ARCHITECTURES,
          {describeLibrary("cublas", CUBLAS_VER_MAJOR), describeLibrary("cublasLt", CUBLAS_VER_MAJOR),
           describeLibrary("cusparse", CUSPARSE_VER_MAJOR), describeLibrary("cudnn", kCudnnMajor)}};
}

std::string fileOfLibrary(const std::string& name, int major) { return fmt::format("lib{}.so.{}", name, major); }

}  // namespace gpuconform::doctor
