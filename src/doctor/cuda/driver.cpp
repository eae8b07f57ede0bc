#include "src/doctor/cuda/driver.h"

#include <fmt/format.h>

#include "src/doctor/cuda/nvml.h"

namespace gpuconform::doctor {
namespace {

Trouble troubleOf(CUresult status) {
  switch (status) {
    case CUDA_ERROR_STUB_LIBRARY:
      return Trouble::kStubDriver;
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return Trouble::kDriverMismatch;
    case CUDA_ERROR_SYSTEM_NOT_READY:
      return Trouble::kNoFabricManager;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_INVALID_DEVICE:
      return Trouble::kNoDevice;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
      return Trouble::kNoCode;
    case CUDA_ERROR_OUT_OF_MEMORY:
      return Trouble::kNoMemory;
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      return Trouble::kDeviceBusy;
    default:
      return Trouble::kError;
  }
}

}  // namespace

const SharedLibrary& driverLibrary() {
  static const SharedLibrary library("libcuda.so.1");
  if (!library.isLoaded()) throw StepFailed(Trouble::kNoDriver, library.loadError());
  return library;
}

void checkDriver(CUresult status, const char* function) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  GPUCONFORM_SYMBOL(driverLibrary(), cuGetErrorName)(status, &name);
  const std::string error = name != nullptr ? name : fmt::format("error {}", static_cast<int>(status));
  throw StepFailed(troubleOf(status), fmt::format("{} gave {}", function, error));
}

DriverFacts describeDriver() {
  int version = 0;
  GPUCONFORM_CALL(cuDriverGetVersion, &version);
  return {cudaVersionOf(version), driverLibrary().pathOf("cuInit"), driverRelease(), countInstalledGpus()};
}

int countDevices() {
  if (auto problem = problemOf([] { GPUCONFORM_CALL(cuInit, 0); })) {
    throw StepFailed(problem->kind == Trouble::kError ? Trouble::kDriverBroken : problem->kind, problem->detail);
  }
  int count = 0;
  GPUCONFORM_CALL(cuDeviceGetCount, &count);
  if (count == 0) throw StepFailed(Trouble::kNoDevice, "cuDeviceGetCount gave 0");
  return count;
}

CUdevice deviceNumbered(int ordinal) {
  countDevices();
  CUdevice device = 0;
  GPUCONFORM_CALL(cuDeviceGet, &device, ordinal);
  return device;
}

}  // namespace gpuconform::doctor
