#include <cusparse.h>

#include <cstdlib>

#include "plain.h"

namespace {

template <class T>
void multiply(char** argv, cudaDataType type) {
  const cusparseSpMMAlg_t algorithm = std::vector{CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_CSR_ALG1,
                                                  CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}[argv[1][0] % 4];
  const bool byRow = argv[2][0] == 'r';
  const long n = std::strtol(argv[3], nullptr, 10);
  const long leading = (byRow ? n : 2) + std::strtol(argv[4], nullptr, 10);
  const long size = leading * (byRow ? 2 : n);
  T* result = upload(std::vector<T>(size, 0));
  const T one = 1, zero = 0;

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnMatDescr_t b = nullptr, c = nullptr;
  cusparseCreate(&handle);
  cusparseCreateCsr(&a, 2, 2, 2, upload<int>({0, 1, 2}), upload<int>({0, 1}), upload<T>({1, 1}), CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
  cusparseCreateDnMat(&b, 2, n, leading, upload(std::vector<T>(size, 1)), type,
                      byRow ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  cusparseCreateDnMat(&c, 2, n, leading, result, type, byRow ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  std::size_t bytes = 0;
  cusparseSpMM_bufferSize(handle, plain, plain, &one, a, b, &zero, c, type, algorithm, &bytes);
  report(cusparseSpMM(handle, plain, plain, &one, a, b, &zero, c, type, algorithm, upload(std::vector<char>(bytes))),
         result, size, one);
}

}  // namespace

// The 2 x 2 identity times a matrix of ones. Arguments: ALGORITHM(0 to 3) col|row COLUMNS PADDING float|double
int main(int argc, char** argv) {
  if (argc != 6) return 2;
  argv[5][0] == 'f' ? multiply<float>(argv, CUDA_R_32F) : multiply<double>(argv, CUDA_R_64F);
}
