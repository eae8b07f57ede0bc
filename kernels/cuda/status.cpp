#include "gpuconform/kernels/cuda/status.h"

#include <fmt/format.h>

#include <filesystem>

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"
#include "src/support/text.h"

namespace gpuconform {

void throwFailure(Failure failure, const std::string& status, std::source_location where) {
  if (failure == Failure::kUnsupported) throw Unsupported("the library answers " + status);
  if (failure == Failure::kOutOfMemory) {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    cudaGetLastError();
    throw OutOfMemory(fmt::format("too little device memory: {}, with {} of {} free", status,
                                  byteSize(static_cast<double>(free)), byteSize(static_cast<double>(total))));
  }
  const std::filesystem::path file = where.file_name();
  throw std::runtime_error(
      fmt::format("{} ({}:{})", status, (file.parent_path().filename() / file.filename()).string(), where.line()));
}

void check(cudaError_t status, std::source_location where) {
  if (status == cudaSuccess) return;
  throwFailure(status == cudaErrorMemoryAllocation ? Failure::kOutOfMemory : Failure::kError,
               fmt::format("{}: {}", cudaGetErrorName(status), cudaGetErrorString(status)), where);
}

int deviceAttribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

}  // namespace gpuconform
