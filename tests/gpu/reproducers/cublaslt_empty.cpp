#include <cublasLt.h>

#include "plain.h"

// A product with m = 0, by algorithms that say that they take it.
int main() {
  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t product = nullptr;
  cublasLtMatrixLayout_t a = nullptr, b = nullptr, c = nullptr;
  cublasLtCreate(&handle);
  cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayoutCreate(&a, CUDA_R_32F, 0, 3, 1);
  cublasLtMatrixLayoutCreate(&b, CUDA_R_32F, 3, 4, 3);
  cublasLtMatrixLayoutCreate(&c, CUDA_R_32F, 0, 4, 1);
  float* memory = upload(std::vector<float>(64));
  const float one = 1, zero = 0;
  for (const int id : {11, 16}) {
    cublasLtMatmulAlgo_t algorithm{};
    cublasLtMatmulHeuristicResult_t needs{};
    cublasLtMatmulAlgoInit(handle, CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, id,
                           &algorithm);
    const cublasStatus_t accepted = cublasLtMatmulAlgoCheck(handle, product, a, b, c, c, &algorithm, &needs);
    const cublasStatus_t ran = cublasLtMatmul(handle, product, &one, memory, a, memory, b, &zero, memory, c, memory, c,
                                              &algorithm, nullptr, 0, nullptr);
    std::printf("algorithm %d: check %s, matmul %s\n", id, cublasLtGetStatusName(accepted), cublasLtGetStatusName(ran));
  }
}
