#include "gpuconform/kernels/cuda/status.h"

#include <fmt/format.h>

#include <filesystem>

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

std::string withSource(const std::string& status, std::source_location where) {
  const std::filesystem::path file = where.file_name();
  return fmt::format("{} ({}:{})", status, (file.parent_path().filename() / file.filename()).string(), where.line());
}

}  // namespace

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
  throw std::runtime_error(withSource(status, where));
}

void check(cudaError_t status, std::source_location where) {
  if (status == cudaSuccess) return;
  const std::string text = fmt::format("{}: {}", cudaGetErrorName(status), cudaGetErrorString(status));
  if (status == cudaErrorMisalignedAddress) throw MisalignedAccess(withSource(text, where));
  throwFailure(status == cudaErrorMemoryAllocation ? Failure::kOutOfMemory : Failure::kError, text, where);
}

int deviceAttribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

}  // namespace gpuconform
