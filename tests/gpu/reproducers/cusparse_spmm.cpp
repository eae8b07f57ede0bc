#include <cusparse.h>

#include <cstdlib>

#include "plain.h"

// The 2 x 2 identity times a matrix of ones.  Arguments: ALGORITHM(0 to 3) col|row COLUMNS PADDING
int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const cusparseSpMMAlg_t algorithm = std::vector{CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_CSR_ALG1,
                                                  CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}[argv[1][0] % 4];
  const bool byRow = argv[2][0] == 'r';
  const long n = std::strtol(argv[3], nullptr, 10);
  const long leading = (byRow ? n : 2) + std::strtol(argv[4], nullptr, 10);
  const long size = leading * (byRow ? 2 : n);
  float* result = upload(std::vector<float>(size, 0));
  const float one = 1, zero = 0;

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnMatDescr_t b = nullptr, c = nullptr;
  cusparseCreate(&handle);
  cusparseCreateCsr(&a, 2, 2, 2, upload<int>({0, 1, 2}), upload<int>({0, 1}), upload<float>({1, 1}), CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseCreateDnMat(&b, 2, n, leading, upload(std::vector<float>(size, 1)), CUDA_R_32F,
                      byRow ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  cusparseCreateDnMat(&c, 2, n, leading, result, CUDA_R_32F, byRow ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  std::size_t bytes = 0;
  cusparseSpMM_bufferSize(handle, plain, plain, &one, a, b, &zero, c, CUDA_R_32F, algorithm, &bytes);
  report(
      cusparseSpMM(handle, plain, plain, &one, a, b, &zero, c, CUDA_R_32F, algorithm, upload(std::vector<char>(bytes))),
      result, size, one);
}
