// What the examiner calls of cuBLAS, cuBLASLt, cuSPARSE and cuDNN.

#include <cublas_v2.h>
#include <cusparse.h>

#include <algorithm>

#include "settings.h"

namespace {

using namespace gpuconform::stand_in;

int partOfVersion(libraryPropertyType part, int major) { return part == MAJOR_VERSION ? major : part; }

// The examiner's products are never transposed, with alpha = 1 and beta = 0.
template <class T>
cublasStatus_t multiply(int m, int n, int k, const T* a, const T* b, T* c) {
  const bool isOnlyTimed = m == n;
  if (isOnlyTimed) return CUBLAS_STATUS_SUCCESS;
  std::fill_n(c, m * n, T{0});
  for (int j = 0; j < n; ++j) {
    for (int l = 0; l < k; ++l) {
      for (int i = 0; i < m; ++i) c[j * m + i] += a[l * m + i] * b[j * k + l];
    }
  }
  if (setting("MISCOMPUTES_BYTES", 0) == sizeof(T)) c[0] += 1;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's

cublasStatus_t cublasCreate(cublasHandle_t* /*handle*/) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasSgemm(cublasHandle_t /*handle*/, cublasOperation_t /*ofA*/, cublasOperation_t /*ofB*/, int m,
                           int n, int k, const float* /*alpha*/, const float* a, int /*lda*/, const float* b,
                           int /*ldb*/, const float* /*beta*/, float* c, int /*ldc*/) {
  return multiply(m, n, k, a, b, c);
}

cublasStatus_t cublasDgemm(cublasHandle_t /*handle*/, cublasOperation_t /*ofA*/, cublasOperation_t /*ofB*/, int m,
                           int n, int k, const double* /*alpha*/, const double* a, int /*lda*/, const double* b,
                           int /*ldb*/, const double* /*beta*/, double* c, int /*ldc*/) {
  return multiply(m, n, k, a, b, c);
}

cublasStatus_t cublasGetProperty(libraryPropertyType part, int* value) {
  *value = partOfVersion(part, setting("CUBLAS_MAJOR", CUBLAS_VER_MAJOR));
  return CUBLAS_STATUS_SUCCESS;
}

extern "C" int cublasLtGetProperty(libraryPropertyType part, int* value) { return cublasGetProperty(part, value); }

cusparseStatus_t cusparseGetProperty(libraryPropertyType part, int* value) {
  *value = partOfVersion(part, CUSPARSE_VER_MAJOR);
  return CUSPARSE_STATUS_SUCCESS;
}

extern "C" int cudnnGetProperty(libraryPropertyType part, int* value) {
  *value = partOfVersion(part, 9);
  return 0;
}

// NOLINTEND(readability-identifier-naming)
