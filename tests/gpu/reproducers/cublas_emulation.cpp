#include <cublas_v2.h>

#include "plain.h"

// An outer product under FP64 emulation: each element is one multiplication, which IEEE 754 rounds correctly.
int main() {
#if CUBLAS_VERSION >= 130100
  constexpr int kSize = 64;
  std::vector<double> values(kSize);
  for (int i = 0; i < kSize; ++i) values[i] = 1 + 1.0 / (i + 3);
  std::vector<double> products(kSize * kSize);
  const double* vector = upload(values);
  double* result = upload(products);
  const double one = 1, zero = 0;

  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_EAGER);
  for (const cublasMath_t mode : {CUBLAS_DEFAULT_MATH, CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH}) {
    cublasSetMathMode(handle, mode);
    cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, kSize, kSize, 1, &one, vector, kSize, vector, 1, &zero, result,
                kSize);
    cudaMemcpy(products.data(), result, products.size() * sizeof(double), cudaMemcpyDefault);
    int wrong = 0;
    for (int i = 0; i < kSize * kSize; ++i) wrong += products[i] != values[i % kSize] * values[i / kSize] ? 1 : 0;
    std::printf("math mode %d: %d of %d not correctly rounded\n", mode, wrong, kSize * kSize);
  }
#else
  std::puts("FP64 emulation needs cuBLAS 13.1");
#endif
}
