#include <cusparse.h>

#include <array>
#include <string_view>

#include "plain.h"

namespace {

template <class T, class Sum = T>
ExitStatus multiply(cusparseSpMMAlg_t algorithm, cusparseOrder_t order, long n, long padding, cudaDataType type) {
  const long length = order == CUSPARSE_ORDER_ROW ? n : 2;
  const long leading = length + padding;
  // The padding is 0 in B and C, and must stay so.
  std::vector<T> ones(leading * (order == CUSPARSE_ORDER_ROW ? 2 : n));
  for (long i = 0; i < std::ssize(ones); ++i) ones[i] = T(i % leading < length ? 1.0F : 0.0F);
  T* result = upload(std::vector<T>(ones.size()));
  const Sum one = 1, zero = 0;
  const cudaDataType sums = sizeof(Sum) == sizeof(float) ? CUDA_R_32F : CUDA_R_64F;

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnMatDescr_t b = nullptr, c = nullptr;
  must(cusparseCreate(&handle));
  must(cusparseCreateCsr(&a, 2, 2, 2, upload<int>({0, 1, 2}), upload<int>({0, 1}), upload(std::vector(2, T(1.0F))),
                         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
  must(cusparseCreateDnMat(&b, 2, n, leading, upload(ones), type, order));
  must(cusparseCreateDnMat(&c, 2, n, leading, result, type, order));
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  std::size_t bytes = 0;
  must(cusparseSpMM_bufferSize(handle, plain, plain, &one, a, b, &zero, c, sums, algorithm, &bytes));
  void* workspace = upload(std::vector<char>(bytes));
  return report(cusparseSpMM(handle, plain, plain, &one, a, b, &zero, c, sums, algorithm, workspace), result, ones);
}

}  // namespace

// The 2 x 2 identity times a matrix of ones.
int main(int argc, char** argv) {
  if (argc != 6) {
    std::puts(
        "arguments: ALGORITHM col|row COLUMNS PADDING half|float|double, where ALGORITHM is 0 (the default) to 3");
    return kNotRun;
  }
  const auto number = [&](int index) { return std::strtol(argv[index], nullptr, 10); };
  const cusparseSpMMAlg_t algorithm =
      std::array{CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}.at(
          number(1));
  const cusparseOrder_t order = std::string_view(argv[2]) == "row" ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
  if (std::string_view(argv[5]) == "half")
    return multiply<__half, float>(algorithm, order, number(3), number(4), CUDA_R_16F);
  return std::string_view(argv[5]) == "float" ? multiply<float>(algorithm, order, number(3), number(4), CUDA_R_32F)
                                              : multiply<double>(algorithm, order, number(3), number(4), CUDA_R_64F);
}
