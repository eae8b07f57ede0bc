#include "kernels/cublas/emulation.h"

#include "gpuconform/worker/subjects.h"
#include "kernels/cublas/common.h"
#include "kernels/cuda/host_copy.h"

namespace gpuconform {

#if CUBLAS_VERSION >= 130100

namespace {

int computeCapability() {
  return 10 * deviceAttribute(cudaDevAttrComputeCapabilityMajor) + deviceAttribute(cudaDevAttrComputeCapabilityMinor);
}

void emulateEagerly(cublasHandle_t handle, cublasMath_t mode) {
  check(cublasSetMathMode(handle, mode));
  check(cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_EAGER));
}

}  // namespace

void runInFixedPoint(cublasHandle_t handle, const std::string& anyCase, int* report,
                     const std::function<void()>& multiply) {
  if (computeCapability() < 80) throw Unsupported("FP64 emulation needs compute capability 8.0");
  if (deviceAttribute(cudaDevAttrMemoryPoolsSupported) == 0) {
    throw Unsupported("FP64 emulation takes its workspace from a memory pool, and this GPU has none");
  }
  constexpr int kNotEmulated = -1;
  constexpr int kMostBits = 79;                     // the manual's default
  copyToDevice(std::vector{kNotEmulated}, report);  // a routine that never emulates leaves it alone
  emulateEagerly(handle, CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH);
  check(cublasSetFixedPointEmulationMaxMantissaBitCount(handle, kMostBits));
  check(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, report));
  multiply();
  thread_local std::string lastEmulated;
  if (anyCase == lastEmulated) return;
  const int bits = copyToHost(report, 1).front();
  if (bits == kNotEmulated) throw Unsupported("cuBLAS reports that it did not emulate this call");
  // The report is of the bits that the data need, even where they are too many.
  if (bits > kMostBits) throw Unsupported("the data need too many bits for emulation, so cuBLAS used native FP64");
  lastEmulated = anyCase;
}

void runInBf16x9(cublasHandle_t handle, std::span<float> output, const std::function<void()>& multiply) {
  if (const int capability = computeCapability(); capability != 100 && capability != 103) {
    throw Unsupported("BF16x9 emulation needs compute capability 10.0 or 10.3");
  }
  const std::span<std::byte> bytes = std::as_writable_bytes(output);
  const auto download = [&] { return copyToHost(bytes.data(), bytes.size()); };
  const auto before = download();
  check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
  multiply();
  const auto native = download();
  copyToDevice(before, bytes.data());
  emulateEagerly(handle, CUBLAS_FP32_EMULATED_BF16X9_MATH);
  multiply();
  if (download() == native) throw Unsupported("the bits are those of default math, so nothing shows that BF16x9 ran");
}

#else

void runInFixedPoint(cublasHandle_t /*handle*/, const std::string& /*anyCase*/, int* /*report*/,
                     const std::function<void()>& /*multiply*/) {
  throw Unsupported("emulation needs cuBLAS 13.1");
}

void runInBf16x9(cublasHandle_t /*handle*/, std::span<float> /*output*/, const std::function<void()>& /*multiply*/) {
  throw Unsupported("emulation needs cuBLAS 13.1");
}

#endif

}  // namespace gpuconform
