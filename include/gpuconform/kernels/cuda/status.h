#pragma once

#include <cuda_runtime_api.h>
#include <library_types.h>

#include <cstdint>
#include <memory>
#include <source_location>
#include <stdexcept>
#include <string>

#include "gpuconform/kernels/cuda/version.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// What a status other than success means for the verdict.
enum class Failure : std::uint8_t { kError, kUnsupported, kOutOfMemory };

/// Throws the exception that tells the runtime so. Each library's `check` ends here.
[[noreturn]] void throwFailure(Failure failure, const std::string& status, std::source_location where);

void check(cudaError_t status, std::source_location where = std::source_location::current());

template <class Call>
cudaStream_t streamOf(const Call& call) {
  return static_cast<cudaStream_t>(call.stream());
}

/// An attribute of the current device.
int deviceAttribute(cudaDeviceAttr attribute);

constexpr cudaDataType cudaTypeOf(Precision precision) {
  switch (precision) {
    case Precision::kFloat:
      return CUDA_R_32F;
    case Precision::kDouble:
      return CUDA_R_64F;
    case Precision::kHalf:
      return CUDA_R_16F;
    case Precision::kBfloat16:
      return CUDA_R_16BF;
    case Precision::kE4m3:
      return CUDA_R_8F_E4M3;
    case Precision::kE5m2:
      return CUDA_R_8F_E5M2;
    case Precision::kInt8:
      return CUDA_R_8I;
    case Precision::kInt32:
      return CUDA_R_32I;
  }
  throw std::logic_error("no such precision");
}

template <class T>
inline constexpr cudaDataType kCudaType = cudaTypeOf(kPrecisionOf<T>);

/// A library's handle or descriptor, destroyed with its last copy.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls `create(&handle)`, which must check its status, and takes ownership.
template <class Handle, class Create, class Destroy>
Owned<Handle> own(Create create, Destroy destroy) {
  Handle handle{};
  create(&handle);
  return {handle, destroy};
}

/// "13.1.0", from a library's function for its properties.
template <class GetProperty>
std::string versionFrom(GetProperty getProperty) {
  const auto [major, minor, patch] = loadedVersion(getProperty);
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

}  // namespace gpuconform
