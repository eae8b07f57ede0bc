#include "src/doctor/cuda/blas.h"

#include <cublas_v2.h>

#include "src/doctor/cuda/libraries.h"

namespace gpuconform::doctor {
namespace {

const SharedLibrary& cublas() {
  static const SharedLibrary library(fileOfLibrary("cublas", CUBLAS_VER_MAJOR));
  return library;
}

void checkBlas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  Trouble trouble = Trouble::kError;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) trouble = Trouble::kNoMemory;
  if (status == CUBLAS_STATUS_NOT_INITIALIZED || status == CUBLAS_STATUS_ARCH_MISMATCH) trouble = Trouble::kNotRun;
  throw StepFailed(trouble, std::string("cuBLAS gave ") + GPUCONFORM_SYMBOL(cublas(), cublasGetStatusName)(status));
}

template <class T>
T* pointerTo(const Buffer& buffer) {
  return reinterpret_cast<T*>(buffer.address());  // NOLINT(performance-no-int-to-ptr): the driver deals in integers
}

}  // namespace

bool Blas::isInstalled() {
  const auto getProperty = cublas().find<decltype(cublasGetProperty)>("cublasGetProperty");
  int major = 0;
  if (getProperty != nullptr) getProperty(MAJOR_VERSION, &major);
  return major == CUBLAS_VER_MAJOR;
}

Blas::Blas() { checkBlas(GPUCONFORM_SYMBOL(cublas(), cublasCreate)(&handle_)); }

void Blas::multiply(Pattern::Kind kind, int m, int n, int k, const Buffer& a, const Buffer& b, const Buffer& c) const {
  const auto call = [&]<class T>(auto* gemm, T one, T zero) {
    checkBlas(gemm(handle_, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &one, pointerTo<T>(a), m, pointerTo<T>(b), k, &zero,
                   pointerTo<T>(c), m));
  };
  if (kind == Pattern::Kind::kFloats) return call(GPUCONFORM_SYMBOL(cublas(), cublasSgemm), 1.0F, 0.0F);
  call(GPUCONFORM_SYMBOL(cublas(), cublasDgemm), 1.0, 0.0);
}

}  // namespace gpuconform::doctor
